#include "shoal/lock_step/script.hpp"

#include <type_traits>
#include <variant>

namespace shoal::lock_step {

struct ScriptWriter::Team {
  using Lanes = OneLane;
  using Real = float;
  using Entry = float;
  static constexpr bool kHoldsOnePair = false;
  struct Vector {
    std::uint32_t slot;
    float& operator[](std::size_t /*i*/) const {
      static float unread;  // since no pass runs
      return unread;
    }
  };

  ScriptWriter* writer;

  static Vector vector(std::uint32_t slot) { return {slot}; }
  [[nodiscard]] Vector model_weights() const { return {writer->slots_ - 1}; }
  static bool leads() { return false; }
  static float entry_of(const float* values, std::uint32_t i) { return values[i]; }

  void for_each(const auto& /*visit*/) const { writer->has_passes_ = true; }

  float sum_over(const auto& /*term*/) const {
    ++writer->script_.sums;
    if (writer->sums_stop_) writer->stop({});
    return 0;
  }
  float sum_over_noise(auto /*law*/, const auto& /*draws*/, const auto& term) const {
    return sum_over(term);
  }

  template <class Rows>
  ScoreSums<float> ask(const Rows& rows, Vector weights, const Vector* gradient,
                       bool with_losses) const {
    Question question{.rows = rows.count,
                      .is_listed = !std::is_same_v<Rows, RowRange>,
                      .weights = weights.slot,
                      .with_losses = with_losses,
                      .answer = writer->script_.sums};
    if constexpr (std::is_same_v<Rows, RowRange>) question.first_row = rows.first;
    if (gradient != nullptr) question.gradient = gradient->slot;
    writer->script_.sums += 2;
    writer->stop(question);
    return {};
  }
};

// A Metropolis step compares values of one fixed function. One layer gains little from rounding,
// which could carry its gradient past the bound that kl_uniform rests on.
ScriptWriter::ScriptWriter(const Problem& problem, bool sums_stop)
    : setup_(problem.host_setup()),
      algorithm_(Algorithms::make(problem.step)),
      slots_(slots_of(problem)),
      sums_stop_(sums_stop),
      steps_may_round_(problem.tensor_cores && !problem.step.is_metropolis() &&
                       problem.layers.size() > 1) {}

const Script& ScriptWriter::script_of(Act act) {
  script_.stops.clear();
  script_.sums = 0;
  script_.may_round = steps_may_round_ && act.kind == Act::kStep;
  has_passes_ = true;  // a chain may be due to record its weights
  std::uint32_t never = kNever;
  const Records records{.counts = &never};
  const Stream<OneLane> stream(setup_.key, {0});
  if (act.kind == Act::kMeasure) {
    measure_chain(Team{this}, AskedModel{}, setup_, stream, records, act.number);
  } else {
    std::visit(
        [&]<class Algorithm>(const Algorithm& algorithm) {
          perform(Team{this}, Recipe<AskedModel, Algorithm>{{}, algorithm, setup_}, stream, records,
                  act, {});
        },
        algorithm_);
  }
  if (sums_stop_ && has_passes_) stop({});
  return script_;
}

void ScriptWriter::stop(const std::optional<Question>& question) {
  script_.stops.push_back(question);
  has_passes_ = false;
}

}  // namespace shoal::lock_step
