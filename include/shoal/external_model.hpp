// A model that other code computes, for many chains at once. shoal keeps the noise, the clocks, the
// ledger and the bounds. The Python package's JAX and PyTorch models are of this kind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal {
inline namespace v1 {

// All arrays are row-major, and valid only during the call.
struct ModelQuestion {
  enum class Wanted : std::uint8_t {
    kGradients,  // and the losses, both summed over each chain's rows
    kScores,     // the losses and the risks, summed likewise
    kRows,       // the one chain's outputs and risk for each row
  };

  Wanted wanted = Wanted::kRows;
  int gpu = -1;  // whose memory holds the arrays and must hold the answer, or -1 for the host's
  std::size_t chains = 1;
  const float* weights = nullptr;
  std::size_t table_rows = 0;
  std::size_t width = 0;
  std::size_t stride = 0;  // of a row, with its padding
  const float* features = nullptr;
  const float* targets = nullptr;  // classes are numbered from 0
  // Each chain's own rows. If it is null, all chains have the whole table.
  const std::uint32_t* listed = nullptr;
  std::size_t listed_rows = 0;
  float loss_bound = 0;  // if positive, each row's loss l counts as C (1 - exp(-l / C))
  // A quantity's risk is 1 from this squared error / 2 on, and `cap_slope` times it below.
  float cap = 1;
  float cap_slope = 1;
  bool may_round = false;  // whether products may have less precision than float32
};

struct ModelAnswer {
  const float* gradients = nullptr;
  const float* losses = nullptr;
  const float* risks = nullptr;
  const float* outputs = nullptr;
  std::size_t outputs_of_row = 0;
  std::shared_ptr<const void> owner;  // of the arrays
};

class ExternalModel {
 public:
  enum class Risk : std::uint8_t { kErrorRate, kCappedSquare, kOwn };

  struct Description {
    std::string name;
    Risk risk = Risk::kErrorRate;
    std::vector<float> prior_std;  // of each weight
    std::vector<float> centre;     // of the prior, or empty for zero
    // Whether it holds numbers that may have been fitted, which makes the certificate conditional.
    bool has_given_values = false;
  };

  virtual ~ExternalModel() = default;
  [[nodiscard]] virtual const Description& description() const = 0;
  // The work must have finished when this returns. Several threads may call it at once.
  [[nodiscard]] virtual ModelAnswer answer(const ModelQuestion& question) const = 0;
};

}  // namespace v1
}  // namespace shoal
#pragma GCC visibility pop
