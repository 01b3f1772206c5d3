// Turns the target column's text into what a model trains on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/raw_table.hpp"

namespace shoal {

// Up to this many different numbers may well be classes.
inline constexpr std::size_t kMostLikelyClasses = 20;

struct Targets {
  std::vector<double> values;
  // The names of -1 and +1, or of 0, 1, ... Empty for regression.
  std::vector<std::string> classes;
  bool scalable = false;  // whether standardizing applies to them too
  std::vector<Finding> findings;
};

// Sorted, numbers by value and before words. "1", "+1" and "1.0" are one label, and so are
// "Yes" and "yes", except under --spellings keep.
std::vector<std::string> distinct_labels(const RawTable& table);

// Whether the labels include more different numbers than this. Quicker than listing them all.
bool has_more_numbers_than(std::size_t count, const RawTable& table);

// As "3.1" and "3.10" are, unless --spellings merges them.
bool has_codes_of_one_value(const RawTable& table);

Targets numeric_targets(const RawTable& table);

// The `positive` labels against the rest or, with none given, the later of exactly two labels.
Targets binary_targets(const RawTable& table, const std::vector<std::string>& positive);

// Each label's place among the distinct labels.
Targets class_targets(const RawTable& table);

// Gives each row, with this probability, another class at random. Throws InputError for a
// regression.
void add_label_noise(Targets& targets, double probability, std::uint64_t seed);

// A label that only the test file has would add a class to the model.
void require_known_test_labels(const RawTable& table);

bool same_label(const std::string& a, const std::string& b, SpellingRule rule);

}  // namespace shoal
