// Writes a run's files so that a failure leaves earlier ones as they were.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

struct OutputFile {
  std::string name;
  std::vector<std::string_view> parts;
};

// Throws now what writing would throw after the run. It changes nothing.
void check_writable(const std::filesystem::path& folder);

// Creates the first of parent/1, parent/2, ... that is free.
std::filesystem::path claim_numbered_folder(const std::filesystem::path& parent);

// No file is replaced until all are on the disk.
void write_files(const std::filesystem::path& folder, const std::vector<OutputFile>& files);

}  // namespace shoal
