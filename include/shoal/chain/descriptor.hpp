// What an algorithm or a model says of itself. All other code goes by this, and never by its name.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace shoal {

// It has no definition, so a descriptor that leaves a field out does not compile.
struct Unstated {
  template <class Value>
  operator Value() const;
};

enum class NoiseKind : std::uint8_t { kGaussian, kLaplace };

enum class StepKind : std::uint8_t {
  kPlain,       // exactly x' = (1 - gamma) x - eta g + sigma noise, which the exact analyses assume
  kMetropolis,  // leaves the Gibbs law of its ramp invariant, and a pilot can set its sizes
  kKinetic,     // follows that law with a velocity and no accept step, likewise with a pilot
  kOptimized,   // the plain step, with g made from past gradients as --optimizer says
  kOther,       // takes the constants of the plain step, and no analysis assumes its form
};

// What a step writes to its Ledger, and so which bounds hold.
enum class LedgerKind : std::uint8_t {
  kNone,
  kExpansion,  // `theorem` is Theorem 14's sum. It gives no certificate, and all below give one.
  kPath,       // `path` is the log likelihood ratio against the prior's step
  kStepKl,     // also, `theorem` sums the steps' KLs, as does `statistic` under Gaussian noise
  kHeat,       // `path` and `theorem` sum the heat, and `statistic` is the chance to accept
  kWork,       // `path` sums the kicks' work, `theorem` what the step's size adds to it, and
               // `statistic` is that size
};

enum class RowsRead : std::uint8_t { kAny, kAll, kSampled };

struct AlgorithmDescriptor {
  // Several may share a name, if --noise, --ledger-batches or --optimizer tells them apart.
  std::string_view name = Unstated{};
  std::string_view title = Unstated{};  // within a sentence
  StepKind kind = Unstated{};
  std::optional<NoiseKind> noise = Unstated{};
  LedgerKind ledger = Unstated{};
  RowsRead rows = Unstated{};
  bool uses_gradient = Unstated{};
  bool takes_box = Unstated{};
  bool several_batches = Unstated{};
  std::uint32_t most_passes = Unstated{};  // over each batch, in one step
  // Of the weights' size. The state lasts from step to step, and scratch for one.
  std::uint32_t state_vectors = Unstated{};
  std::uint32_t scratch_vectors = Unstated{};

  bool operator==(const AlgorithmDescriptor&) const = default;

  // Whether beta and the prior alone set the law that it aims at, and it may anneal.
  [[nodiscard]] constexpr bool samples_gibbs() const {
    return kind == StepKind::kMetropolis || kind == StepKind::kKinetic;
  }
};

// What a model asks of its team, which decides the teams that a back end gives it.
enum class Family : std::uint8_t {
  kScore,       // the product of each row with the weights
  kLayered,     // matrix products over a tile of rows
  kPerExample,  // nothing: it is plain code for one row at a time
};

// What a model predicts, which decides its targets and its risk.
enum class Answer : std::uint8_t {
  kSign,       // one of two classes, as -1 or +1; the risk is the error rate
  kClass,      // one of any number; likewise
  kQuantity,   // the risk is the capped loss
  kMagnitude,  // a quantity without its sign; likewise
  kCustom,     // a number, under the model's own risk
};

struct ModelDescriptor {
  std::string_view name = Unstated{};
  Family family = Unstated{};
  Answer answer = Unstated{};
  bool hidden_layers = Unstated{};
  bool convex = Unstated{};
  bool least_squares = Unstated{};
  std::string_view synthetic_law = Unstated{};  // to draw from when no data is given, or empty

  bool operator==(const ModelDescriptor&) const = default;

  [[nodiscard]] constexpr bool classifies() const {
    return answer == Answer::kSign || answer == Answer::kClass;
  }
  [[nodiscard]] constexpr bool has_capped_risk() const {
    return answer == Answer::kQuantity || answer == Answer::kMagnitude;
  }
  [[nodiscard]] constexpr bool is_custom() const { return family == Family::kPerExample; }
  // Even for two, which a network with hidden layers tells apart by one logistic output.
  [[nodiscard]] constexpr bool has_output_for_each_class() const {
    return answer == Answer::kClass && !hidden_layers;
  }
};

// An algorithm's descriptors agree in these, since they share its kernels.
template <class Algorithm>
inline constexpr std::uint32_t kStateVectors = Algorithm::kDescriptors[0].state_vectors;
template <class Algorithm>
inline constexpr RowsRead kRowsRead = Algorithm::kDescriptors[0].rows;
// With the weights. Measuring a chain takes one scratch vector.
template <class Algorithm>
inline constexpr std::uint32_t kVectors =
    1 + kStateVectors<Algorithm> +
    (Algorithm::kDescriptors[0].scratch_vectors > 0 ? Algorithm::kDescriptors[0].scratch_vectors
                                                    : 1);

}  // namespace shoal
