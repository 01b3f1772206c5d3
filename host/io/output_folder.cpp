#include "io/output_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "io/own_files.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_durably(const fs::path& path, const OutputFile& content) {
  unlink(path.c_str());  // so as never to write through a link
  std::FILE* file = std::fopen(path.c_str(), "wbx");
  if (file == nullptr) return last_error();
  bool written = true;
  for (const std::string_view part : content.parts) {
    written =
        written && (part.empty() || std::fwrite(part.data(), 1, part.size(), file) == part.size());
  }
  written = written && std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  const std::error_code error = written ? std::error_code{} : last_error();
  return std::fclose(file) != 0 && !error ? last_error() : error;
}

// So that a rename outlasts a loss of power.
void flush_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

SystemError cannot_write(const fs::path& path, const std::error_code& error) {
  return {fmt::format("cannot write {}: {}", path.string(), error.message()),
          "Check the free space and the permissions there, or choose another --out"};
}

fs::path claim_numbered_folder(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  for (unsigned number = 1; !error || error == std::errc::file_exists; ++number) {
    fs::path folder = parent / std::to_string(number);
    if (fs::create_directory(folder, error)) return folder;
  }
  throw cannot_write(parent, error);
}

void remove_partial_files(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path name = entry.path().filename();
    const std::string process = name.stem().extension();
    if (name.string().starts_with("run-") && !entry.is_symlink(ignored))
      remove_partial_files(entry);
    if (name.string().starts_with('.') && name.extension() == ".partial" && process.size() > 1 &&
        process.find_first_not_of("0123456789", 1) == std::string::npos &&
        is_own_name(name.stem().stem().string().substr(1))) {
      fs::remove(entry, ignored);
    }
  }
}

void write_files(const fs::path& folder, const std::vector<OutputFile>& files) {
  const auto partial = [&](const OutputFile& file) {
    return folder / fmt::format(".{}.{}.partial", file.name, getpid());
  };
  const auto require = [&](const fs::path& path, const std::error_code& error) {
    if (!error) return;
    std::error_code ignored;
    for (const auto& file : files) fs::remove(partial(file), ignored);
    throw cannot_write(path, error);
  };
  std::error_code error;
  fs::create_directories(folder, error);
  require(folder, error);
  for (const auto& file : files) require(folder / file.name, write_durably(partial(file), file));
  for (const auto& file : files) {
    fs::rename(partial(file), folder / file.name, error);
    require(folder / file.name, error);
  }
  flush_folder(folder);
}

}  // namespace shoal
