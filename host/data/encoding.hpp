// How a table's features become a model's inputs. All of it is learnt from the prior rows alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/components.hpp"
#include "data/filters.hpp"
#include "data/preparation.hpp"
#include "data/raw_table.hpp"

namespace shoal {

// A value v enters the model as (v - offset) / divisor.
struct Scaling {
  double offset = 0;
  double divisor = 1;

  bool operator==(const Scaling&) const = default;
};

// Before that, v becomes asinh((v - centre) / scale).
struct Compression {
  double centre = 0;
  double scale = 1;

  bool operator==(const Compression&) const = default;
};

struct Input {
  // A category's value is 1 in its rows and 0 elsewhere, and kMissing's is 1 where the number
  // before it is missing. An unused column's is always 0. A bin is a number once more, which its
  // scaling and limit turn into a ramp across that bin.
  enum class Kind : std::uint8_t { kNumber, kCategory, kUnused, kMissing, kBin };

  std::size_t feature = 0;  // its place among the features
  Kind kind = Kind::kNumber;
  std::string category;        // folded, and empty for the rows where it is missing
  std::optional<double> fill;  // for a missing number; none without prior rows
  std::optional<Compression> compression;
  Scaling scaling;
  std::optional<double> limit;  // on the size of the scaled value
  bool constant = false;        // in the prior rows

  bool operator==(const Input&) const = default;
};

struct Encoding {
  // Those that are used, with no word and no content that only other rows have shown.
  Columns columns;
  std::vector<Input> inputs;  // in the order of the weights, unless they are mapped
  // Their places among the training table's own features. Empty for a table that was matched to
  // them.
  std::vector<std::uint32_t> places;
  // If positive, zeros stay zeros and the rows stay sparse. A prior row has so many others.
  double sparse_values = 0;
  // The inputs go through these two, in this order.
  Filters filters;
  Components components;

  [[nodiscard]] std::size_t place_of(std::size_t feature) const {
    return places.empty() ? feature : places[feature];
  }
  [[nodiscard]] bool is_mapped() const { return !components.centre.empty(); }
  // Of what the model gets, without the bias.
  [[nodiscard]] std::size_t width() const {
    return is_mapped() ? components.outputs() : inputs.size();
  }
};

// How many of a LIBSVM file's indices become dense inputs, which is 0 if its rows stay sparse.
std::size_t dense_indices(const RawTable& table, std::span<const std::uint32_t> prior_rows,
                          const Preparation& preparation);

Encoding learn_encoding(const RawTable& table, std::span<const std::uint32_t> prior_rows,
                        const Preparation& preparation);

// By the mean and the deviation. Values that are all the same get the divisor 1.
Scaling standardizing(std::span<const double> values);

}  // namespace shoal
