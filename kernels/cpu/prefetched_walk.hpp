// The walk of a pack whose chains fit in registers. Their steps are so short that a core would
// spend them waiting for the generator and the rows, and guessing when the next record is due.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cpu/prefetched_noise.hpp"
#include "shoal/chain/walk.hpp"

namespace shoal::cpu {

// The largest batch that is fetched ahead. In a larger one, a step has enough rows to overlap.
inline constexpr std::uint32_t kMostFetchedRows = 8;

// A step's own batch, fetched ahead, or the draws of a further one.
template <class Example, class Draws>
struct FetchedBatch {
  const Example* examples;
  std::uint32_t count;
  bool further;
  Draws draws;

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    visit(examples[0]);
    SHOAL_KEEP_LOOP
    for (std::uint32_t i = 1; i < count; ++i) visit(examples[i]);
  }
};

template <class Example, class Draws, class Use>
SHOAL_INLINE void with_rows(RowRange range, std::uint32_t count,
                            const FetchedBatch<Example, Draws>& batch, const Use& use) {
  if (batch.further) {
    use(SampledRows<Draws>{range, count, batch.draws});
  } else {
    use(batch);
  }
}

// What StepDraws gives, made for several steps at once. With Fetches, their batches' rows too.
template <class Team, class Law, bool Fetches>  // NOLINTNEXTLINE(*.Padding): a stack holds just one
class PrefetchedDraws {
 public:
  using Lanes = typename Team::Lanes;
  using Real = typename Lanes::Real;
  using Word = typename Lanes::Word;
  using Example = typename Team::Example;

  // One of the steps that were drawn last.
  struct Step {
    const Stream<Lanes>& stream;
    std::uint32_t number;
    std::uint32_t batch_rows;
    const typename Team::Vector& noise;
    const Example* examples;

    template <class Term>
    SHOAL_INLINE Real sum_over_noise(const Team& /*team*/, const Term& term) const {
      if constexpr (Team::kHoldsOnePair) {
        return term(0, noise[0]) + term(1, noise[1]);
      } else {
        return sum_of_quad(0, noise, term);
      }
    }

    [[nodiscard]] SHOAL_INLINE auto batch(std::uint32_t which) const {
      auto own = batch_draws(stream, number, batch_rows, which);
      if constexpr (Fetches) {
        return FetchedBatch<Example, decltype(own)>{examples, batch_rows, which > 0, own};
      } else {
        return own;
      }
    }

    [[nodiscard]] SHOAL_INLINE Real log_threshold() const {
      return acceptance_threshold(stream, number);
    }
  };

  // Draws at least the step `first`, and returns the step after the last that it drew.
  [[gnu::flatten, gnu::noinline]] std::uint32_t draw(const Team team, const Setup& setup,
                                                     const Stream<Lanes>& stream,
                                                     std::uint32_t first, std::uint32_t end) {
    const std::uint32_t room = Fetches && setup.batch > 2 ? kRows / setup.batch : kSteps;
    const std::uint32_t count = end - first < room ? end - first : room;
    first_ = first;
    Words words;
    draw_words(stream, Purpose::kNoise, 0, count, words);
    const bool spare = batch_takes_spare_words<Team>(setup.batch);
    Words own_words;
    if (Fetches && !spare) draw_words(stream, Purpose::kBatch, 0, count, own_words);
    const Words& batch_words = spare ? words : own_words;
    const SampledRows<std::nullptr_t> rows{setup.split.training_rows(), setup.batch};
    const auto pick = [&](std::size_t i, std::size_t k) {
      return rows.row_of(batch_words[i][spare ? k + 2 : k % 4]);
    };
    // Noise and rows keep different parts of a core busy, so each first row goes along with noise.
    std::array<Word, kSteps> first_rows;
    SHOAL_KEEP_LOOP
    for (std::size_t i = 0; i < count; ++i) {
      SHOAL_UNROLL
      for (std::size_t j = 0; j < kCoordinates; j += 2) noise_[i][j] = Law::begin(words[i][j]);
      if constexpr (Fetches) first_rows[i] = pick(i, 0);
    }
    SHOAL_KEEP_LOOP
    for (std::size_t i = 0; i < count; ++i) {
      SHOAL_UNROLL
      for (std::size_t j = 0; j < kCoordinates; j += 2) {
        const auto pair = Law::finish(noise_[i][j], words[i][j + 1]);
        noise_[i][j] = pair[0];
        noise_[i][j + 1] = pair[1];
      }
      if constexpr (Fetches) examples_[i * rows.count] = team.fetch(first_rows[i]);
    }
    for (std::uint32_t k = 1; Fetches && k < rows.count; ++k) {
      if (k % 4 == 0) draw_words(stream, Purpose::kBatch, k / 4, count, own_words);
      SHOAL_KEEP_LOOP
      for (std::size_t i = 0; i < count; ++i) {
        examples_[i * rows.count + k] = team.fetch(pick(i, k));
      }
    }
    return first + count;
  }

  [[nodiscard]] SHOAL_INLINE Step step(const Stream<Lanes>& stream, std::uint32_t number,
                                       std::uint32_t batch_rows) const {
    const std::size_t i = number - first_;
    return {stream, number, batch_rows, noise_[i], Fetches ? &examples_[i * batch_rows] : nullptr};
  }

 private:
  static constexpr std::uint32_t kSteps = 16;
  static constexpr std::uint32_t kRows = 2 * kSteps;
  static constexpr std::size_t kCoordinates = std::tuple_size_v<typename Team::Vector>;
  static_assert(kMostFetchedRows <= kRows);
  using Words = std::array<Quad<Word>, kSteps>;

  [[gnu::flatten, gnu::noinline]] void draw_words(const Stream<Lanes>& stream, Purpose purpose,
                                                  std::uint32_t draw, std::uint32_t count,
                                                  Words& words) const {
    SHOAL_KEEP_LOOP
    for (std::uint32_t i = 0; i < count; i += 2) {  // two at once, even if one goes unused
      words[i] = stream.words(purpose, first_ + i, draw);
      words[i + 1] = stream.words(purpose, first_ + i + 1, draw);
    }
  }

  std::uint32_t first_ = 0;
  std::array<typename Team::Vector, kSteps> noise_;
  std::array<Example, Fetches ? kRows : 0> examples_;
};

// Calls use(type_identity of the PrefetchedDraws for this team and batch, or of void if it has
// none).
template <class Team, class Algorithm, class Use>
SHOAL_INLINE void with_prefetch(std::uint32_t batch_rows, const Use& use) {
  using Law = typename Algorithm::Noise;
  if constexpr (requires { typename Team::Example; }) {
    if constexpr (kRowsRead<Algorithm> != RowsRead::kAll) {
      if (batch_rows != kAllRows && batch_rows <= kMostFetchedRows) {
        return use(std::type_identity<PrefetchedDraws<Team, Law, true>>{});
      }
    }
    use(std::type_identity<PrefetchedDraws<Team, Law, false>>{});
  } else {
    use(std::type_identity<void>{});
  }
}

// The first step at which some lane is due for the second time from now.
template <class Lanes>
SHOAL_INLINE std::uint32_t first_second_stop(const Records& records, std::uint32_t times,
                                             typename Lanes::Word next_time) {
  using Word = typename Lanes::Word;
  const Word time = select(next_time < Word(times), next_time + 1U, next_time);
  const auto apart = static_cast<std::uint32_t>(records.stop(1) - records.stop(0));
  return smallest(gather(records.stop(0), time * apart + Lanes::lane_numbers()));
}

// As advance_chain. A lane that is due only copies its state aside, which takes no branch, and the
// copies are recorded before any lane is due again.
template <class Prefetch, class Team, class Model, class Algorithm>
SHOAL_INLINE void advance_prefetching(const Team& team, const Recipe<Model, Algorithm>& recipe,
                                      const Stream<typename Team::Lanes>& stream,
                                      const Records& records, std::uint32_t begin,
                                      std::uint32_t end, typename Team::Vector& x,
                                      State<Algorithm, Team>& state,
                                      Cursor<typename Team::Lanes>& cursor,
                                      typename Team::Lanes::Word& next_stop) {
  using Lanes = typename Team::Lanes;
  using Word = typename Lanes::Word;
  const Setup& setup = recipe.setup;
  Prefetch prefetch;
  for (std::uint32_t step = begin, drawn_until = begin;;) {
    record_due(team, records, step, x, cursor, next_stop);
    if (step >= end) return;
    const std::uint32_t second =
        first_second_stop<Lanes>(records, setup.clock.times, cursor.next_time);
    const std::uint32_t until = second < end ? second : end;
    auto held_x = x;
    auto held = cursor;
    while (step < until) {
      if (step == drawn_until) drawn_until = prefetch.draw(team, setup, stream, step, end);
      SHOAL_KEEP_LOOP
      for (const std::uint32_t last = until < drawn_until ? until : drawn_until; step < last;
           ++step) {
        const auto due = next_stop == Word(step);
        const auto hold = [&](auto value, auto& copy) { copy = select(due, value, copy); };
        team.for_each([&](std::uint32_t i) { hold(x[i], held_x[i]); });
        hold(cursor.ledger.theorem.value, held.ledger.theorem.value);
        hold(cursor.ledger.statistic.value, held.ledger.statistic.value);
        hold(cursor.ledger.path.value, held.ledger.path.value);
        hold(cursor.finite_steps, held.finite_steps);
        take_step(team, recipe, prefetch.step(stream, step, setup.batch), step, x, state, cursor);
      }
    }
    while (any(next_stop < Word(step))) {
      record_some(team, records, next_stop < Word(step), held_x, held, next_stop);
    }
    cursor.next_time = held.next_time;
  }
}

}  // namespace shoal::cpu
