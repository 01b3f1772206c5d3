#include "estimates/exact_kl.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/special_functions/erf.hpp>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

constexpr double kTargetError = 2e-5;
constexpr double kLongestWork = 2e9;
constexpr double kMostValues = 1 << 22;  // of one batch of points
constexpr double kNegligibleWeight = 1e-9;
// Merging steps' laws within this KL of each other moves the result by under a tenth of it.
constexpr double kAlike = 1e-4;

// A Gaussian law with a diagonal covariance, and its share of a mixture.
struct Component {
  double weight = 0;
  std::vector<double> mean;
  std::vector<double> variance;

  [[nodiscard]] double kl_to(const Component& other) const {
    double sum = 0;
    for (std::size_t i = 0; i < mean.size(); ++i) {
      sum += start_kl(variance[i] / other.variance[i], 1) +
             std::pow(mean[i] - other.mean[i], 2) / (2 * other.variance[i]);
    }
    return sum;
  }

  // Whether a double could not tell its points from its mean.
  [[nodiscard]] bool is_too_narrow() const {
    return !std::ranges::equal(variance, mean, [](double spread, double centre) {
      return spread > 1e-22 * centre * centre;
    });
  }

  void absorb(const Component& other) {
    weight += other.weight;
    const double share = other.weight / weight;
    for (std::size_t i = 0; i < mean.size(); ++i) {
      const double distance = other.mean[i] - mean[i];
      mean[i] += share * distance;
      variance[i] += share * (other.variance[i] - variance[i] + (1 - share) * distance * distance);
    }
  }
};

// The sum of (1 - decay)^j over j < steps.
double geometric_sum(double decay, double steps) {
  if (decay == 0 || steps == 0) return steps;
  return (decay < 1 ? -std::expm1(steps * std::log1p(-decay)) : 1 - std::pow(1 - decay, steps)) /
         decay;
}

Component after_steps(const GaussianChain& chain, double steps, double weight) {
  Component law{.weight = weight};
  for (std::size_t i = 0; i < chain.shrinks.size(); ++i) {
    const double shrink = chain.shrinks[i];
    law.mean.push_back(chain.pushes[i] * geometric_sum(shrink, steps));
    law.variance.push_back(std::pow(chain.start_std * std::pow(1 - shrink, steps), 2) +
                           chain.sigma * chain.sigma *
                               geometric_sum(variance_decay(shrink), steps));
  }
  return law;
}

// Chains that wait at a point start are left out: the moving prior has just as many there.
std::vector<Component> mixture_of(const GaussianChain& chain, const StepLaw& steps) {
  const double total = std::reduce(steps.weights.begin(), steps.weights.end());
  std::vector<Component> mixture;
  Component first;  // of those merged into the last
  for (std::size_t k = 0; k < steps.weights.size(); ++k) {
    const auto taken = static_cast<double>(steps.fewest_steps + k);
    const double weight = steps.weights[k] / total;
    if (weight < kNegligibleWeight || (taken == 0 && chain.start_std == 0)) continue;
    const Component next = after_steps(chain, taken, weight);
    if (!mixture.empty() && next.kl_to(first) < kAlike) {
      mixture.back().absorb(next);
    } else {
      mixture.push_back(first = next);
    }
  }
  return mixture;
}

// The part of ln(mixture / prior) that has no closed form, at a point of the mixture.
class Remainder {
 public:
  Remainder(const std::vector<Component>& mixture, const PriorLaw& prior)
      : mixture_(&mixture), prior_(&prior), x_(mixture[0].mean.size()) {
    falls_.resize(x_.size() * mixture.size());
    means_.resize(falls_.size());
    for (const Component& law : mixture) {
      double peak = std::log(law.weight);
      for (std::size_t i = 0; i < x_.size(); ++i) {
        peak += log_normal_density(0, law.variance[i], 1);
        falls_[i * mixture.size() + peaks_.size()] = 0.5 / law.variance[i];
        means_[i * mixture.size() + peaks_.size()] = law.mean[i];
      }
      peaks_.push_back(peak);
      cumulative_.push_back(law.weight + (cumulative_.empty() ? 0 : cumulative_.back()));
    }
  }

  double at(const float* point) {
    const std::size_t count = peaks_.size();
    const std::size_t own =
        std::ranges::lower_bound(cumulative_, point[0] * cumulative_.back()) - cumulative_.begin();
    const Component& law = (*mixture_)[own];
    logs_ = peaks_;
    for (std::size_t i = 0; i < x_.size(); ++i) {
      const double x = x_[i] = law.mean[i] + std::sqrt(law.variance[i]) * point[i + 1];
      for (std::size_t k = 0; k < count; ++k) {
        const double distance = x - means_[i * count + k];
        logs_[k] -= falls_[i * count + k] * distance * distance;
      }
    }
    const double prior_part =
        prior_->is_gaussian() ? 0
                              : log_normal_density(length_sq(x_), prior_->variance(), x_.size()) -
                                    prior_->log_density(x_);
    return cumulative_.back() * (log_sum(logs_) - logs_[own] + std::log(law.weight) + prior_part);
  }

 private:
  const std::vector<Component>* mixture_;
  const PriorLaw* prior_;
  std::vector<double> x_;
  std::vector<double> peaks_;
  std::vector<double> cumulative_;
  std::vector<double> falls_;  // these two by coordinate, for the vectorizer
  std::vector<double> means_;
  std::vector<double> logs_;
};

}  // namespace

const std::vector<float>& QuasiRandomPoints::up_to(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  std::vector<float>& batch = batches_.at(std::bit_width(count));
  if (!batch.empty()) return batch;
  const std::size_t width = dimension_ + 1;
  const PhiloxKey key = PhiloxKey::from_seed(seed_);
  const Stream<OneLane> stream(key, {kFirstSideChain});
  std::vector<std::uint32_t> masks;
  masks.reserve(kCopies * width);
  for (std::uint32_t i = 0; i < kCopies * width; ++i) {
    masks.push_back(stream.words(Purpose::kEstimate, i, 0)[0]);
  }
  using Double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const std::size_t first = count == kFewest ? 0 : count / 2;
  boost::random::sobol_engine<std::uint32_t, 32> sobol(width);  // which leaves out point 0
  if (first > 0) sobol.seed(static_cast<std::uint32_t>(first - 1));
  std::vector<std::uint32_t> words(width);
  for (std::size_t point = first; point < count; ++point) {
    if (point > 0) sobol.generate(words.begin(), words.end());
    for (std::size_t i = 0; i < masks.size(); ++i) {
      const double uniform = ((words[i % width] ^ masks[i]) + 0.5) * 0x1p-32;
      batch.push_back(static_cast<float>(
          i % width == 0 ? uniform
                         : std::numbers::sqrt2 * boost::math::erfc_inv(2 * uniform, Double{})));
    }
  }
  return batch;
}

Estimate exact_kl(const GaussianChain& chain, const StepLaw& steps, const PriorLaw& prior,
                  double work, QuasiRandomPoints& points) {
  constexpr std::size_t kCopies = QuasiRandomPoints::kCopies;
  constexpr double kWorkOfAnExponential = 12;
  const std::vector<Component> mixture = mixture_of(chain, steps);
  const std::size_t dimension = chain.shrinks.size();
  const Component reference{1, std::vector(dimension, 0.0),
                            std::vector(dimension, prior.variance())};
  double closed_form = 0;
  for (const Component& law : mixture) closed_form += law.weight * law.kl_to(reference);
  if (!std::isfinite(closed_form)) return {};
  if (mixture.empty() || (mixture.size() == 1 && prior.is_gaussian())) return {closed_form, 0};

  if (std::ranges::any_of(mixture, &Component::is_too_narrow)) return {};
  const double work_each =
      kCopies *
      (static_cast<double>(mixture.size() * dimension) +
       kWorkOfAnExponential * static_cast<double>(mixture.size() + 4 * prior.parts.size()));
  if (work_each * QuasiRandomPoints::kFewest > kLongestWork) return {};
  Remainder remainder(mixture, prior);
  std::array<double, kCopies> sums{};
  for (std::size_t count = QuasiRandomPoints::kFewest;; count *= 2) {
    const std::vector<float>& batch = points.up_to(count);
    for (std::size_t point = 0; point * (dimension + 1) < batch.size(); ++point) {
      sums.at(point % kCopies) += remainder.at(&batch[point * (dimension + 1)]);
    }
    const Estimate rest = estimate(sums);
    const auto taken = static_cast<double>(count);
    if (rest.standard_error < kTargetError * taken || 2 * taken * work_each > work ||
        2 * static_cast<double>(batch.size()) > kMostValues) {
      return {closed_form + rest.mean / taken, rest.standard_error / taken};
    }
  }
}

}  // namespace shoal
