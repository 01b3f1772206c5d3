// shoal as a library: options in, an outcome out. Link shoal::shoal; docs/reference/library.md has
// an example. Nothing here prints, handles a signal or exits. Failures are the exceptions of
// shoal/errors.hpp.
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "shoal/data_table.hpp"
#include "shoal/errors.hpp"
#include "shoal/external_model.hpp"
#include "shoal/finding.hpp"
#include "shoal/outcomes.hpp"
#include "shoal/progress.hpp"

// No class shows its contents, so a later library can add to them and still serve old programs.
#pragma GCC visibility push(default)
namespace shoal {
inline namespace v1 {

class Options;
class Outcome;

// Each does what the command of its name does, and writes files only if `out` is set.
[[nodiscard]] Outcome run(const Options& options, const OnProgress& on_progress = {});
[[nodiscard]] Outcome certify(const Options& options, const OnProgress& on_progress = {});
[[nodiscard]] FlowOutcome solve_flow(const Options& options, const OnProgress& on_progress = {});
[[nodiscard]] Predictions predict(const std::filesystem::path& folder, const Options& options);

// What a saved run guarantees, in a sentence.
[[nodiscard]] std::string headline(const std::filesystem::path& folder);
// It replaces only what a run would.
void copy_run(const std::filesystem::path& from, const std::filesystem::path& to);

// These always write. A sweep's grid is in the options' file, and its progress is each run's.
SweepOutcome sweep(const Options& options, const OnProgress& on_progress = {});
// Returns the page that it wrote.
std::filesystem::path report(const std::vector<std::filesystem::path>& folders,
                             const Options& options);
// Nothing, if the folder's work was finished already.
using Resumed = std::variant<std::monostate, Outcome, SweepOutcome>;
Resumed resume(const std::filesystem::path& folder, const Options& options,
               const OnProgress& on_progress = {});

// The command's options. The call that takes them checks them. A later setting replaces an earlier
// one.
class Options {
 public:
  // The name has no dashes in front, and the value is as on the command line: "hidden", "32,16".
  Options& set(const std::string& name, const std::string& value);

  // A number, to the last bit, or a flag's true or false.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Options& set(const std::string& name, Number value) {
    if constexpr (std::is_same_v<Number, bool>) {
      return set(name, value ? "true" : "false");
    } else {
      std::array<char, 64> text{};
      char* const end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
      return set(name, std::string(text.data(), end));
    }
  }

  // A configuration file, over which set() wins.
  Options& set_file(const std::filesystem::path& file);

  // In place of "data": a copy of these cells, row after row, with NaN for a missing value.
  Options& set_table(std::span<const double> cells, std::size_t columns);
  Options& set_table(DataTable table);
  Options& set_sparse_table(SparseTable table);

  // In place of "model".
  Options& set_model(const std::shared_ptr<const ExternalModel>& model);

  // Gets the text that the command would print, as it arises.
  Options& set_on_message(OnMessage on_message);

  struct [[gnu::visibility("hidden")]] Contents;  // internal

 private:
  std::shared_ptr<const Contents> contents_;
};

enum class CurveKind : std::uint8_t {
  kNotGiven,     // does not apply to the run, and its note says why
  kMeasured,     // a Monte Carlo mean that bounds nothing
  kEstimated,    // a bound or the true KL, known up to its standard error
  kCertified,    // a bound, Monte Carlo error included
  kConditional,  // a bound if its note is true
};

// What a run found. It never changes, and copies share their contents.
class Outcome {
 public:
  [[nodiscard]] std::vector<double> times() const;
  // The index of the time with the least certificate, or else of the last finite one.
  [[nodiscard]] std::size_t best() const;
  // At that time. None if the run guarantees nothing, or its own rows refute it.
  [[nodiscard]] std::optional<double> certificate() const;

  // The columns of curves.csv, without t and the standard errors. Another name is an InputError.
  [[nodiscard]] std::vector<std::string> curves() const;
  // One for each time, with NaN where curves.csv has none.
  [[nodiscard]] std::vector<double> values(const std::string& curve) const;
  [[nodiscard]] std::vector<double> standard_errors(const std::string& curve) const;
  [[nodiscard]] CurveKind kind(const std::string& curve) const;
  // The curve's condition, or why it is wholly or partly empty.
  [[nodiscard]] std::string note(const std::string& curve) const;

  [[nodiscard]] std::size_t parameters() const;
  // The kept chains' weights at times()[index], chain after chain.
  [[nodiscard]] std::vector<float> samples(std::size_t index) const;

  // The arrays of densities.npz.
  [[nodiscard]] std::vector<NamedArray> densities() const;

  [[nodiscard]] std::vector<Finding> findings() const;
  // The texts of the findings about the input, which the command prints before it runs.
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] bool refuted() const;
  // The number of chains that left the finite numbers.
  [[nodiscard]] std::uint64_t diverged() const;

  // Writes what the command writes to --out.
  void save(const std::filesystem::path& folder) const;

  struct [[gnu::visibility("hidden")]] Contents;  // internal

 private:
  Outcome() = default;

  std::shared_ptr<const Contents> contents_;
};

}  // namespace v1
}  // namespace shoal
#pragma GCC visibility pop
