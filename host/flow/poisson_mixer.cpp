#include "flow/poisson_mixer.hpp"

#include <algorithm>
#include <utility>

namespace shoal::flow {
namespace {

// poisson_law with its tails drawn out: far from the start, rare clocks carry all of a density.
StepLaw weights_down_to(double least, double time) {
  const StepLaw bulk = poisson_law(time);
  const double sum = total(bulk.weights);
  std::deque<double> weights;
  for (const double weight : bulk.weights) weights.push_back(weight / sum);
  std::uint32_t fewest = bulk.fewest_steps;
  for (; fewest > 0 && weights.front() > least; --fewest) {
    weights.push_front(weights.front() * fewest / time);
  }
  while (weights.back() > least) {
    weights.push_back(weights.back() * time / static_cast<double>(fewest + weights.size()));
  }
  while (weights.back() < least) weights.pop_back();
  return {fewest, {weights.begin(), weights.end()}};
}

}  // namespace

PoissonMixer::PoissonMixer(Field start, Step step, std::span<const double> times,
                           double least_weight)
    : law_(std::move(start)), step_(std::move(step)), waiting_(times), least_weight_(least_weight) {
  add_law();
}

void PoissonMixer::add_law() {
  // One time more is open than has begun, so that the next to begin is known.
  while (!waiting_.empty() && (open_.empty() || open_.back().steps.fewest_steps <= steps_)) {
    open_.push_back({weights_down_to(least_weight_, waiting_.front()), Field(law_.size())});
    waiting_ = waiting_.subspan(1);
  }
  for (auto& [steps, law] : open_) {
    if (steps_ < steps.fewest_steps || steps_ - steps.fewest_steps >= steps.weights.size())
      continue;
    add_scaled(law.data(), steps.weights[steps_ - steps.fewest_steps], law_);
  }
}

Field PoissonMixer::next() {
  while (steps_ + 1 < open_.front().steps.fewest_steps + open_.front().steps.weights.size()) {
    law_ = step_(law_);
    ++steps_;
    add_law();
  }
  Field law = std::move(open_.front().law);
  open_.pop_front();
  return law;
}

}  // namespace shoal::flow
