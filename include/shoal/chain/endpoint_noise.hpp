// Noise that is added once, to the weights that a run hands out, and its ledger
// (docs/methods/algorithms.md).
#pragma once

#include <cstdint>

#include "shoal/chain/setup.hpp"
#include "shoal/chain/team.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {

// Turns x into x + s xi, and returns its log likelihood ratio against the same noise about the
// chain's start, which is drawn again.
template <class Team>
SHOAL_INLINE typename Team::Real add_endpoint_noise(const Team& team, const Setup& setup,
                                                    const Stream<typename Team::Lanes>& stream,
                                                    std::uint32_t time, typename Team::Vector& x,
                                                    typename Team::Vector& shift) {
  using Entry = typename Team::Entry;
  const float s = setup.endpoint_noise;
  sum_over_noise(team, NormalNoise{}, stream.draws(Purpose::kStart, 0),
                 [&](std::uint32_t i, Entry xi) {
                   const Entry moved = x[i] - xi * setup.initial.width;
                   shift[i] = unless_padding(team, i, setup.dimension, moved * (1 / s));
                   return Entry{};
                 });
  return sum_over_noise(team, NormalNoise{}, stream.draws(Purpose::kEndpoint, time),
                        [&](std::uint32_t i, Entry xi) {
                          x[i] = x[i] + unless_padding(team, i, setup.dimension, xi * s);
                          return shift[i] * (shift[i] * 0.5F + xi);
                        });
}

}  // namespace shoal
