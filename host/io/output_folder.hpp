// Writes a run's files so that a failure leaves earlier ones as they were.
#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "shoal/errors.hpp"

namespace shoal {

struct OutputFile {
  std::string name;
  std::vector<std::string_view> parts;
};

// By default with the reason that errno gives.
SystemError cannot_write(const std::filesystem::path& path,
                         const std::error_code& error = {errno, std::generic_category()});

// Creates the first of parent/1, parent/2, ... that is free.
std::filesystem::path claim_numbered_folder(const std::filesystem::path& parent);

// What write_files left when it was killed, there and in the folders of a sweep's runs.
void remove_partial_files(const std::filesystem::path& folder);

// No file is replaced until all are on the disk.
void write_files(const std::filesystem::path& folder, const std::vector<OutputFile>& files);

}  // namespace shoal
