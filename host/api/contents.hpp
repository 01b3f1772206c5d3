// What the classes of shoal/shoal.hpp hold.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "shoal/shoal.hpp"
#include "workflows/workflows.hpp"

namespace shoal {

struct Options::Contents {
  Call call;  // without its command, and with its file unread
  std::optional<std::string> file;
  std::shared_ptr<const void> model;  // to which the call points

  static Contents of(const Options& options) {
    return options.contents_ ? *options.contents_ : Contents{};
  }

  template <class Change>
  static Options& change(Options& options, const Change& change) {
    Contents contents = of(options);
    change(contents);
    options.contents_ = std::make_shared<const Contents>(std::move(contents));
    return options;
  }
};

// Throws InputError for an option that the command does not take.
Call call_of(const Options& options, const std::string& command);

struct Outcome::Contents : workflows::FinishedRun {
  std::shared_ptr<const void> model;  // to which the plan points

  static const Contents& of(const Outcome& outcome) {
    if (!outcome.contents_) throw InputError("the outcome was moved from", "Use the new one");
    return *outcome.contents_;
  }

  static Outcome wrap(workflows::FinishedRun finished, const Options& options) {
    Outcome outcome;
    outcome.contents_ = std::make_shared<const Contents>(
        Contents{std::move(finished), Options::Contents::of(options).model});
    return outcome;
  }
};

}  // namespace shoal
