// Applies an encoding to a table's rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/encoding.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

// The table's rows in this order, with these targets, which are by the table's own rows. Zero
// threads are all cores.
Matrix encode_rows(const RawTable& table, std::span<const std::uint32_t> order,
                   const Encoding& encoding, const std::vector<double>& targets,
                   const Scaling& target_scaling, bool bias, unsigned threads);

// Refuses what a LIBSVM file's rows cannot become, before minutes go into learning it.
void require_room_for_indices(const RawTable& table, std::span<const std::uint32_t> prior_rows,
                              std::size_t rows, const Preparation& preparation);

// Gives an encoding of the columns the filters and the components that are asked for.
void learn_maps(Encoding& encoding, const RawTable& table,
                std::span<const std::uint32_t> prior_rows, const Preparation& preparation);

// Cells of one feature that the encoding had to make up for.
struct Gaps {
  std::size_t missing = 0;
  std::size_t unknown_words = 0;  // those with no category
};

// For each of the encoding's features.
std::vector<Gaps> count_gaps(const RawTable& table, std::span<const std::uint32_t> rows,
                             const Encoding& encoding);

}  // namespace shoal
