#include "io/report/page.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "io/damaged.hpp"
#include "shoal/chain/density_grid.hpp"

namespace shoal {
namespace {

constexpr std::size_t kCurvePoints = 129;
constexpr int kPriorDigits = 4;

// Frames are as many as fit this many numbers, within limits.
constexpr std::size_t kNumbersInPage = 120'000;
constexpr std::size_t kFewestFrames = 8;
constexpr std::size_t kMostFrames = 48;

class Arrays {
 public:
  Arrays(std::span<const NamedArray> arrays, const std::string& file)
      : arrays_(arrays), file_(file) {}

  [[nodiscard]] const NamedArray& named(std::string_view name) const {
    const auto found = std::ranges::find(arrays_, name, &NamedArray::name);
    if (found == arrays_.end()) throw damaged_file(file_, fmt::format("it has no array {}", name));
    return *found;
  }

  void require_shape(std::string_view name, const std::vector<std::size_t>& shape) const {
    if (named(name).shape == shape) return;
    throw damaged_file(file_, fmt::format("the shape of {} does not fit result.json", name));
  }

  // Each `size` values are a row. They come as the file holds them, so that a page drawn before the
  // file is written equals one drawn from it.
  [[nodiscard]] std::vector<double> row(std::string_view name, std::size_t index,
                                        std::size_t size) const {
    const NamedArray& array = named(name);
    const auto part = std::span(array.values).subspan(index * size, size);
    std::vector<double> values(part.begin(), part.end());
    if (array.type == NamedArray::Type::kFloat32) {
      for (double& value : values) value = static_cast<float>(value);
    }
    return values;
  }

 private:
  std::span<const NamedArray> arrays_;
  const std::string& file_;
};

// An invariant prior is the same at every time, and is written once.
class SharedRows {
 public:
  std::size_t index_of(std::string json) {
    const auto [place, is_new] = indices_.try_emplace(json, rows_.size());
    if (is_new) rows_.push_back(std::move(json));
    return place->second;
  }
  [[nodiscard]] std::string json() const { return json_list(rows_); }

 private:
  std::map<std::string, std::size_t> indices_;
  std::vector<std::string> rows_;
};

// Edges and the prior's points are evenly spaced, so their ends say all.
std::string ends_json(const std::vector<double>& points) {
  return json_numbers(std::array{points.front(), points.back()}, kAllDigits);
}

std::string marginal_json(const Arrays& arrays, std::size_t index, SharedRows& priors) {
  const std::array outside{arrays.row("underflow", index, 1)[0],
                           arrays.row("overflow", index, 1)[0]};
  const auto shared = [&](const char* name, std::size_t size) {
    return priors.index_of(json_numbers(arrays.row(name, index, size), kPriorDigits));
  };
  const std::size_t mass = shared("prior_mass", kBins);
  const std::size_t curve = shared("prior_curve", kCurvePoints);
  return fmt::format(
      R"({{"range":{},"counts":{},"outside":{},"priorMass":{},"priorRange":{},"priorCurve":{}}})",
      ends_json(arrays.row("edges", index, kBins + 1)),
      json_numbers(arrays.row("counts", index, kBins), kAllDigits),
      json_numbers(outside, kAllDigits), mass,
      ends_json(arrays.row("prior_curve_x", index, kCurvePoints)), curve);
}

std::vector<std::string> pairs_of(const Arrays& arrays, std::size_t axes, const std::string& file) {
  const std::size_t count = arrays.named("pairs").values.size() / 2;
  arrays.require_shape("pairs", {count, 2});
  std::vector<std::string> pairs;
  for (std::size_t pair = 0; pair < count; ++pair) {
    const std::vector<double> both = arrays.row("pairs", pair, 2);
    const auto is_axis = [&](double axis) {
      return axis >= 0 && axis < static_cast<double>(axes) &&
             axis == static_cast<double>(static_cast<std::size_t>(axis));
    };
    if (!std::ranges::all_of(both, is_axis)) throw damaged_file(file, "a pair names no axis");
    pairs.push_back(json_numbers(both, kAllDigits));
  }
  return pairs;
}

void require_shapes(const Arrays& arrays, std::size_t times, std::size_t axes, std::size_t pairs) {
  arrays.require_shape("t", {times});
  arrays.require_shape("edges", {times, axes, kBins + 1});
  for (const char* name : {"counts", "prior_mass"})
    arrays.require_shape(name, {times, axes, kBins});
  for (const char* name : {"underflow", "overflow"}) arrays.require_shape(name, {times, axes});
  for (const char* name : {"prior_curve_x", "prior_curve"}) {
    arrays.require_shape(name, {times, axes, kCurvePoints});
  }
  arrays.require_shape("pair_counts", {times, pairs, kPairBins, kPairBins});
}

}  // namespace

std::string densities_json(std::span<const NamedArray> arrays, std::span<const std::string> axes,
                           std::span<const double> times, std::size_t best,
                           const std::string& file) {
  const Arrays held(arrays, file);
  const std::vector<std::string> pairs = pairs_of(held, axes.size(), file);
  require_shapes(held, times.size(), axes.size(), pairs.size());
  if (!std::ranges::equal(held.named("t").values, times)) {
    throw damaged_file(file, "its times are not those in result.json");
  }
  if (axes.empty()) return "null";

  constexpr std::size_t kCells = std::size_t{kPairBins} * kPairBins;
  const std::size_t per_frame =
      axes.size() * (std::size_t{2} * kBins + kCurvePoints) + pairs.size() * kCells;
  const std::size_t most = std::clamp(kNumbersInPage / per_frame, kFewestFrames, kMostFrames);
  SharedRows priors;
  std::vector<std::string> frames;
  for (const std::size_t time : thinned(times.size(), most, {best})) {
    std::vector<std::string> marginals(axes.size());
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      marginals[axis] = marginal_json(held, time * axes.size() + axis, priors);
    }
    std::vector<std::string> cells(pairs.size());
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      cells[pair] =
          json_numbers(held.row("pair_counts", time * pairs.size() + pair, kCells), kAllDigits);
    }
    frames.push_back(fmt::format(R"({{"t":{},"marginals":{},"pairs":{}}})", times[time],
                                 json_list(marginals), json_list(cells)));
  }
  std::vector<std::string> names;
  for (const std::string& axis : axes) names.push_back(json_text(axis));
  return fmt::format(R"({{"axes":{},"pairs":{},"priors":{},"frames":{}}})", json_list(names),
                     json_list(pairs), priors.json(), json_list(frames));
}

}  // namespace shoal
