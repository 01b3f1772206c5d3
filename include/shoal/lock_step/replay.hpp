// Runs one phase of an act: its passes over the coordinates between two stops.
//
// Each phase goes through the whole act again. The passes of other phases do nothing, and their
// sums come from a tape. So an algorithm is split at its gradients without knowing of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "shoal/chain/loss.hpp"
#include "shoal/chain/team.hpp"

namespace shoal::lock_step {

// The memory of the chains that step together, on their device.
struct Group {
  std::uint32_t chains = 0;
  std::uint32_t slots = 0;  // vectors of one chain. The last is for the model's weights.
  std::size_t vector_floats = 0;
  std::size_t list_stride = 0;
  float* vectors = nullptr;
  float* tape = nullptr;
  std::uint32_t* listed = nullptr;  // the rows that each chain drew

  [[nodiscard]] SHOAL_INLINE std::size_t stride() const { return slots * vector_floats; }
  [[nodiscard]] SHOAL_INLINE float* vector(std::uint32_t chain, std::uint32_t slot) const {
    return vectors + chain * stride() + slot * vector_floats;
  }
  // That of the first chain, which the others' follow.
  [[nodiscard]] SHOAL_INLINE float* sum(std::size_t place) const { return tape + place * chains; }
};

struct Phase {
  std::uint32_t number = 0;  // of the stops before it
  bool is_last = false;      // which alone writes a chain's scalars
};

// `Passes` is a back end's way through a chain's coordinates. If its threads cannot wait for each
// other, a sum is a stop too: each leaves its share, and the next phase gets their total.
template <class Passes>
class ReplayTeam {
 public:
  using Lanes = typename Passes::Lanes;
  using Real = float;
  using Entry = typename Passes::Entry;
  using Vector = Entry*;
  static constexpr bool kHoldsOnePair = false;

  SHOAL_INLINE ReplayTeam(const Passes& passes, const Group& group, std::uint32_t chain,
                          Phase phase)
      : passes_(passes), group_(&group), chain_(chain), phase_(phase) {}

  [[nodiscard]] SHOAL_INLINE Vector vector(std::uint32_t slot) const {
    return reinterpret_cast<Vector>(group_->vector(chain_, slot));
  }
  [[nodiscard]] SHOAL_INLINE Vector model_weights() const { return vector(group_->slots - 1); }
  [[nodiscard]] SHOAL_INLINE bool leads() const { return phase_.is_last && passes_.leads(); }
  SHOAL_INLINE static Entry entry_of(const float* values, std::uint32_t i) {
    return Passes::entry_of(values, i);
  }
  SHOAL_INLINE Entry unless_padding(std::uint32_t i, std::uint32_t dimension, Entry value) const {
    return shoal::unless_padding(passes_, i, dimension, value);
  }

  SHOAL_INLINE void save_weights(const Records& records, std::uint32_t time, Vector x) const {
    if (runs()) shoal::save_weights(passes_, records, time, true, x);
  }
  SHOAL_INLINE void load_weights(const Records& records, std::uint32_t time, Vector x) const {
    if (runs()) shoal::load_weights(passes_, records, time, x);
  }

  template <class Visit>
  SHOAL_INLINE void for_each(const Visit& visit) const {
    if (runs()) passes_.for_each(visit);
  }

  template <class Term>
  SHOAL_INLINE float sum_over(const Term& term) const {
    return taped([&]() SHOAL_INLINE_LAMBDA { return passes_.sum_over(term); });
  }

  template <class Law, class Draws, class Term>
  SHOAL_INLINE float sum_over_noise(Law law, const Draws& draws, const Term& term) const {
    return taped([&]() SHOAL_INLINE_LAMBDA { return passes_.sum_over_noise(law, draws, term); });
  }

  // The rest of the question is in the act's script.
  template <class Rows>
  SHOAL_INLINE ScoreSums<float> ask(const Rows& rows, Vector /*weights*/,
                                    const Vector* /*gradient*/, bool /*with_losses*/) const {
    if constexpr (!std::is_same_v<Rows, RowRange>) {
      std::uint32_t* listed = group_->listed + chain_ * group_->list_stride;
      if (runs()) {
        for_each_row(passes_, rows, 0, rows.count,
                     [&](std::uint32_t place, std::uint32_t row) { listed[place] = row; });
      }
    }
    ++stops_;
    const float losses = next_on_tape();
    return {{losses}, {next_on_tape()}};
  }

 private:
  [[nodiscard]] SHOAL_INLINE bool runs() const { return stops_ == phase_.number; }
  SHOAL_INLINE float& next_on_tape() const { return group_->sum(sums_++)[chain_]; }

  // A sum of a later phase is stale, which is harmless: nothing that follows from it is kept.
  template <class Pass>
  SHOAL_INLINE float taped(const Pass& pass) const {
    float& kept = next_on_tape();
    if constexpr (requires { passes_.total_of_shares(); }) {
      if (runs()) passes_.leave_share(pass());
      if (++stops_ != phase_.number) return kept;
      const float total = passes_.total_of_shares();
      if (passes_.leads()) kept = total;
      return total;
    } else {
      return runs() ? kept = pass() : kept;
    }
  }

  Passes passes_;
  const Group* group_;
  std::uint32_t chain_;
  Phase phase_;
  mutable std::uint32_t stops_ = 0;
  mutable std::uint32_t sums_ = 0;
};

}  // namespace shoal::lock_step
