// Spreads the rows of one step, or of one measure, over several launches (docs/development/gpu.md).
//
// Every launch runs the whole step again from the paused weights, on a model that reads only that
// launch's slice of the rows and keeps its sums on a tape. The launch that reads the last slice has
// all sums whole, and its step is the one that is kept. So no algorithm knows of slices.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/launcher.hpp"
#include "cuda/quad_memory.hpp"
#include "shoal/chain/loss.hpp"

namespace shoal::cuda {

// `first` is a multiple of 4, as one draw gives four rows.
template <class Draws>
SHOAL_INLINE auto some_of(const SampledRows<Draws>& rows, RowRange part) {
  const auto later = [draws = rows.draws, skipped = part.first / 4](std::uint32_t draw) {
    return draws(skipped + draw);
  };
  return SampledRows<decltype(later)>{rows.range, part.count, later};
}

SHOAL_INLINE RowRange some_of(const RowRange& rows, RowRange part) {
  return {rows.first + part.first, part.count};
}

// One chain's sums, for each of a step's passes over rows.
class Tape {
 public:
  // A pass begins with two compensated sums, and a gradient may follow.
  static constexpr std::uint32_t kScalarFloats = 4;

  struct Pass {
    RowRange part;  // of the pass's rows: earlier launches read those before it
    float* sums;
    std::size_t stride;

    // These two add this launch's term, if it has one, and return the sum so far.
    [[nodiscard]] SHOAL_INLINE float add_to_gradient(std::uint32_t i, float term) const {
      float& kept = sums[(kScalarFloats + i) * stride];
      const float before = part.first > 0 ? kept : 0;
      return part.count > 0 ? kept = before + term : before;
    }

    template <class Team>
    [[nodiscard]] SHOAL_INLINE float add_to_scalar(const Team& team, std::size_t which,
                                                   float term) const {
      float* kept = sums + 2 * which * stride;
      CompensatedSum<float> sum;
      if (part.first > 0) sum = {kept[0], kept[stride]};
      if (part.count == 0) return sum.value;
      sum.add(term);
      team.wait_for_all();  // all must have read it before one overwrites it
      if (team.leads()) {
        kept[0] = sum.value;
        kept[stride] = sum.excess;
      }
      return sum.value;
    }
  };

  SHOAL_INLINE static std::uint32_t gradient_floats(std::uint32_t dimension) {
    return 4 * quads_of(dimension);
  }

  SHOAL_INLINE Tape(const Slice& slice, float* first, std::size_t stride)
      : slice_rows_(slice.rows), begin_(slice.number * slice.rows), next_(first), stride_(stride) {}

  // A pass is cut at multiples of a slice from its own start, so that its sum is one function of
  // the weights in whichever step it stands. The passes lie end to end, and a launch takes the
  // pieces that start in its slice: under two slices of rows in all.
  SHOAL_INLINE Pass next_pass(std::uint32_t rows, std::uint32_t gradient_floats) {
    const std::uint32_t late = begin_ > passed_ ? begin_ - passed_ : 0;
    const std::uint32_t first = (late + slice_rows_ - 1) / slice_rows_ * slice_rows_;
    const std::uint32_t left = first < rows ? rows - first : 0;
    const std::uint32_t most = passed_ < begin_ + slice_rows_ ? slice_rows_ : 0;
    const Pass pass{{first, left < most ? left : most}, next_, stride_};
    is_whole_ = is_whole_ && left <= most;
    passed_ += rows;
    next_ += (kScalarFloats + gradient_floats) * stride_;
    return pass;
  }

  // Whether every pass so far has had all its rows.
  [[nodiscard]] SHOAL_INLINE bool is_whole() const { return is_whole_; }

 private:
  std::uint32_t slice_rows_;
  std::uint32_t begin_;
  std::uint32_t passed_ = 0;
  float* next_;
  std::size_t stride_;
  bool is_whole_ = true;
};

template <class Model>
struct Sliced {
  Model model;
  Tape* tape;

  template <Losses Wanted, class Team, class Rows>
  SHOAL_INLINE float sum_gradients(const Team& team, const Setup& setup, const Rows& rows,
                                   const typename Team::Vector& x,
                                   typename Team::Vector& sum) const {
    const Tape::Pass pass = tape->next_pass(rows.count, Tape::gradient_floats(setup.dimension));
    float losses = 0;
    if (pass.part.count > 0) {
      losses = model.template sum_gradients<Wanted>(team, setup, some_of(rows, pass.part), x, sum);
    }
    team.for_each([&](std::uint32_t i) { sum[i] = pass.add_to_gradient(i, sum[i]); });
    return Wanted == Losses::kSummed ? pass.add_to_scalar(team, 0, losses) : 0;
  }

  template <class Team, class Rows>
  SHOAL_INLINE ScoreSums<float> sum_scores(const Team& team, const Setup& setup, const Rows& rows,
                                           const typename Team::Vector& x) const {
    const Tape::Pass pass = tape->next_pass(rows.count, 0);
    ScoreSums<float> sums;
    if (pass.part.count > 0) sums = model.sum_scores(team, setup, some_of(rows, pass.part), x);
    return {{pass.add_to_scalar(team, 0, sums.loss.value)},
            {pass.add_to_scalar(team, 1, sums.risk.value)}};
  }
};

template <class Model>
SHOAL_INLINE bool has_read_all_rows(const Sliced<Model>& sliced) {
  return sliced.tape->is_whole();
}

}  // namespace shoal::cuda
