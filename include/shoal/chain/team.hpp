// Passes over a chain's coordinates, for any team. A team that has a faster way defines a member of
// the same name. docs/development/extending.md lists the operations that all teams have.
#pragma once

#include <array>
#include <cstdint>

#include "shoal/chain/records.hpp"
#include "shoal/random/noise.hpp"

namespace shoal {

// The sum of term(i) over the chain's coordinates, padding included.
template <class Team, class Term>
SHOAL_INLINE typename Team::Real sum_over(const Team& team, const Term& term) {
  if constexpr (requires { team.sum_over(term); }) {
    return team.sum_over(term);
  } else {
    constexpr std::uint32_t kSums = Team::kHoldsOnePair ? 2 : 4;  // several, to cut the latency
    std::array<typename Team::Real, kSums> sums{};
    team.for_each_quad([&](std::uint32_t quad) {
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < kSums; ++j) sums[j] = sums[j] + term(4 * quad + j);
    });
    const auto first_two = sums[0] + sums[1];
    return team.total(kSums == 2 ? first_two : first_two + (sums[kSums - 2] + sums[kSums - 1]));
  }
}

// The same for term(i, noise). Coordinate i takes its noise from draws(i / 4), whichever team asks.
template <class Team, class Law, class Draws, class Term>
SHOAL_INLINE typename Team::Real sum_over_noise(const Team& team, Law law, const Draws& draws,
                                                const Term& term) {
  if constexpr (requires { team.sum_over_noise(law, draws, term); }) {
    return team.sum_over_noise(law, draws, term);
  } else {
    typename Team::Real sum{};
    team.for_each_quad([&](std::uint32_t quad) {
      const auto words = draws(quad);
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < (Team::kHoldsOnePair ? 2 : 4); j += 2) {
        const auto noise = noise_pair(law, words[j], words[j + 1]);
        sum = sum + term(4 * quad + j, noise[0]);
        sum = sum + term(4 * quad + j + 1, noise[1]);
      }
    });
    return team.total(sum);
  }
}

template <class Team>
SHOAL_INLINE typename Team::Real squared_norm(const Team& team, const typename Team::Vector& v) {
  return sum_over(team, [&](std::uint32_t i) { return v[i] * v[i]; });
}

// Zero in place of `value` where i is padding.
template <class Team>
SHOAL_INLINE typename Team::Entry unless_padding(const Team& team, std::uint32_t i,
                                                 std::uint32_t dimension,
                                                 typename Team::Entry value) {
  if constexpr (requires { team.unless_padding(i, dimension, value); }) {
    return team.unless_padding(i, dimension, value);
  } else {
    return i < dimension ? value : typename Team::Entry{};
  }
}

// Calls visit(i, the table's row) for row first + i, with i below `count` rounded up to a quad.
template <class Team, class Rows, class Visit>
SHOAL_INLINE void for_each_row(const Team& team, const Rows& rows, std::uint32_t first,
                               std::uint32_t count, const Visit& visit) {
  if constexpr (requires { team.for_each_row(rows, first, count, visit); }) {
    team.for_each_row(rows, first, count, visit);
  } else {
    team.for_each_index((count + 3) / 4, [&](std::uint32_t quad) {
      const auto drawn = rows.quad(first / 4 + quad);
      SHOAL_UNROLL
      for (std::uint32_t j = 0; j < 4; ++j) visit(4 * quad + j, drawn[j]);
    });
  }
}

template <class Team, class Mask>
SHOAL_INLINE void save_weights(const Team& team, const Records& records, std::uint32_t time,
                               Mask chosen, const typename Team::Vector& x) {
  if constexpr (requires { team.save_weights(records, time, x); }) {
    if (chosen) team.save_weights(records, time, x);
  } else {
    team.for_each([&](std::uint32_t i) {
      if (i < records.dimension) store_where(chosen, records.weight(time, i), x[i]);
    });
  }
}

template <class Team>
SHOAL_INLINE void load_weights(const Team& team, const Records& records, std::uint32_t time,
                               typename Team::Vector& x) {
  if constexpr (requires { team.load_weights(records, time, x); }) {
    team.load_weights(records, time, x);
  } else {
    using Real = typename Team::Real;
    team.for_each([&](std::uint32_t i) {
      x[i] = i < records.dimension ? Team::Lanes::load(records.weight(time, i)) : Real{};
    });
  }
}

}  // namespace shoal
