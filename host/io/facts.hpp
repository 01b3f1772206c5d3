// What must still hold when a checkpoint is resumed: the settings, the data and a user's model.
#pragma once

#include <string>

#include "config/value.hpp"
#include "io/checkpoint_file.hpp"
#include "plan/plan.hpp"

namespace shoal {

// Of one run's options, with a file's digest in place of its name. A sweep's runs each have a
// `prefix`, and share `digests`, so that each file is read once.
Texts facts_of(const Values& values, const std::string& prefix = "", Texts* digests = nullptr);

// Present where ids, dates or copies shape the run. Release 0.1.0 took no notice of them.
inline constexpr const char* kHasGroupsOrIds = "the table has groups, ids or dates";

// Those that show only once the rows are read.
Texts facts_of(const Plan& plan, const Values& values);

// Of the executable, if it holds a user's model. Otherwise empty.
std::string digest_of_program(const CustomModel* custom);

// The first few differences, in words. Empty if there is none.
std::string differences(const Texts& before, const Texts& now);

}  // namespace shoal
