// What the classes of shoal/shoal.hpp hold.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analysis/result.hpp"
#include "cli/overwrite.hpp"
#include "cli/value.hpp"
#include "io/save.hpp"
#include "plan/plan.hpp"
#include "shoal/shoal.hpp"

namespace shoal {

struct Options::Contents {
  cli::Values values;
  std::optional<std::string> file;
  std::shared_ptr<const std::string> table;  // as a NumPy file

  static Contents of(const Options& options) {
    return options.contents_ ? *options.contents_ : Contents{};
  }
};

struct Outcome::Contents {
  Plan plan;
  Result result;
  // The command of a search names a file in the folder, so it waits for save().
  std::function<Provenance(const std::filesystem::path& folder)> provenance;
  cli::Inputs inputs;  // which save() must not overwrite

  static const Contents& of(const Outcome& outcome) {
    if (!outcome.contents_) throw InputError("the outcome was moved from", "Use the new one");
    return *outcome.contents_;
  }

  static Outcome wrap(Contents contents) {
    Outcome outcome;
    outcome.contents_ = std::make_shared<const Contents>(std::move(contents));
    return outcome;
  }
};

}  // namespace shoal
