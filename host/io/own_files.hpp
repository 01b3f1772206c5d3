// Tells the files that shoal wrote from a user's of the same name. It goes by how they begin, so a
// folder needs no list of its files, and may be of any release.
#pragma once

#include <filesystem>
#include <string_view>

namespace shoal {

// Stands for a name, since the user chooses that of these files.
inline constexpr std::string_view kPredictionsFile = "predictions.csv";

// Whether an output folder may have a file of this name.
bool is_own_name(std::string_view name);

// Whether it is a plain file that begins as shoal begins those named `kind`.
bool is_own_file(const std::filesystem::path& file, std::string_view kind,
                 std::string_view header = {});

}  // namespace shoal
