// The rule for every file that a command replaces or removes: shoal wrote it, and it is no input.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/value.hpp"
#include "shoal/errors.hpp"

namespace shoal {

// Something that must stay is where the output would go.
class InTheWay : public InputError {
 public:
  using InputError::InputError;
};

using Inputs = std::vector<std::filesystem::path>;

// The configuration file and the files that the options of `run` name, wherever the process goes
// from here. Standard input is among them, since it may be a file.
Inputs inputs_of(const std::optional<std::string>& config_file, const Values& values,
                 const std::filesystem::path& folder = {});

// Under any path or link.
bool is_input(const std::filesystem::path& file, const Inputs& inputs);

// For a file of an output folder. Throws InTheWay.
void require_replaceable(const std::filesystem::path& file, const Inputs& inputs);

// For an --out that names one file, of the kind that is_own_file knows by that name, or one
// that has the very `header` that is about to be written.
void refuse_to_overwrite(const std::filesystem::path& out, std::string_view kind,
                         const Inputs& inputs, std::string_view header = {});

}  // namespace shoal
