// The kept weights of a block, as one list that can be saved or sent.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "shoal/backend/backend.hpp"
#include "shoal/backend/bytes.hpp"

namespace shoal {

// Calls visit(the block's weights at one time) for each time, if it keeps any, and then likewise
// with its values.
template <class Visit>
void for_each_kept_time(const Block& block, const Problem& problem, const Visit& visit) {
  for (std::size_t time = 0; block.samples != nullptr && time < problem.times(); ++time) {
    visit(std::span(block.samples + time * block.time_stride, block.chains * problem.dimension));
  }
  for (std::size_t time = 0; block.values != nullptr && time < problem.times(); ++time) {
    visit(std::span(block.values + time * block.values_stride, block.chains * kQuantities));
  }
}

inline std::uint64_t kept_floats(const Block& block, const Problem& problem) {
  const std::size_t each = problem.dimension + (block.values == nullptr ? 0 : kQuantities);
  return block.samples == nullptr ? 0 : block.chains * each * problem.times();
}

// Gives a block its room in one list, which is as gather_samples would make it.
inline void keep_in(std::vector<float>& room, Block& block, const Problem& problem,
                    bool with_values) {
  block.time_stride = block.chains * problem.dimension;
  block.values_stride = with_values ? block.chains * kQuantities : 0;
  room.resize((block.time_stride + block.values_stride) * problem.times(), NAN);
  block.samples = room.data();
  if (with_values) block.values = room.data() + block.time_stride * problem.times();
}

inline std::vector<float> gather_samples(const Block& block, const Problem& problem) {
  std::vector<float> samples;
  samples.reserve(kept_floats(block, problem));
  for_each_kept_time(block, problem, [&](std::span<float> kept) {
    samples.insert(samples.end(), kept.begin(), kept.end());
  });
  return samples;
}

// Encodes that list without making it, since fresh memory costs more than the copying does.
inline void append_samples(std::string& bytes, const Block& block, const Problem& problem) {
  constexpr std::size_t kRoomForCounts = 64;
  bytes += encode(kept_floats(block, problem));
  bytes.reserve(bytes.size() + kept_floats(block, problem) * sizeof(float) + kRoomForCounts);
  for_each_kept_time(block, problem, [&](std::span<float> kept) {
    bytes.append(reinterpret_cast<const char*>(kept.data()), kept.size_bytes());
  });
}

inline void scatter_samples(const std::vector<float>& samples, Block block,
                            const Problem& problem) {
  if (samples.size() < kept_floats(block, problem)) block.values = nullptr;  // format 1 has none
  if (samples.size() != kept_floats(block, problem)) {
    throw SystemError("saved samples do not fit their chains", "Start the run anew");
  }
  const float* next = samples.data();
  for_each_kept_time(block, problem, [&](std::span<float> kept) {
    std::copy_n(std::exchange(next, next + kept.size()), kept.size(), kept.begin());
  });
}

}  // namespace shoal
