// What a finished run has to say beside its numbers (docs/reference/findings.md).
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/result.hpp"
#include "engine/simulate.hpp"
#include "plan/plan.hpp"

namespace shoal {

// The weightiest first, and the plan's own among them. The result must have its samples.
std::vector<Finding> findings_of(const Plan& plan, const Result& result, const Progress& progress);

struct ClassErrors {
  explicit ClassErrors(std::string name) : label(std::move(name)) {}

  std::string label;
  double errors = 0;
  std::uint64_t rows = 0;
};

// `rows` says which were counted.
Finding describe_class_errors(std::vector<ClassErrors> classes, std::string_view rows);

}  // namespace shoal
