#include "io/destination.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <string>
#include <thread>

#include "base/host_name.hpp"
#include "io/output_folder.hpp"
#include "io/own_files.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultParent = "shoal-runs";
constexpr const char* kLockFile = ".lock";

fs::path whole_path(const fs::path& path) {
  const fs::path whole = fs::absolute(path);
  return whole.has_filename() ? whole : whole.parent_path();
}

// Throws if nothing can be written there.
fs::path nearest_existing(const fs::path& folder) {
  std::error_code ignored;
  fs::path existing = whole_path(folder);
  while (existing.has_relative_path() && !fs::exists(existing, ignored)) {
    existing = existing.parent_path();
  }
  if (!fs::is_directory(existing, ignored)) {
    throw InputError(
        fmt::format("the output cannot go to {}: {} is a file", folder.string(), existing.string()),
        "Give --out a folder");
  }
  if (access(existing.c_str(), W_OK | X_OK) != 0) throw cannot_write(existing);
  return existing;
}

InputError in_use(const fs::path& folder) {
  std::string holder;
  std::getline(std::ifstream(folder / kLockFile), holder);
  return {fmt::format("another shoal{} is writing to {}", holder.empty() ? "" : ", " + holder + ",",
                      folder.string()),
          "Wait for it or stop it, or choose another --out"};
}

// Taking the lock writes to its file, and letting go removes it.
void refuse_foreign_lock(const fs::path& file) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(file, absent);
  if (absent || (size == 0 && fs::hard_link_count(file, absent) == 1)) return;
  if (is_own_file(file, kLockFile) || !fs::exists(file, absent)) return;
  throw InputError(file.string() + " is not shoal's, which needs that name to lock the folder",
                   "Give --out another folder, or move what is in the way");
}

}  // namespace

Destination::Destination(const std::optional<fs::path>& out, std::chrono::seconds patience)
    : existing_(nearest_existing(out.value_or(kDefaultParent))) {
  folder_ = out ? *out : claim_numbered_folder(kDefaultParent);
  try {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!try_lock()) {
      if (std::chrono::steady_clock::now() >= deadline) throw in_use(folder_);
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    remove_partial_files(folder_);
  } catch (...) {
    release();
    throw;
  }
}

Destination::~Destination() { release(); }

// The system drops the lock when a process dies, so a file that is left behind does no harm.
bool Destination::try_lock() {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw cannot_write(folder_, error);
  const fs::path path = folder_ / kLockFile;
  refuse_foreign_lock(path);
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (file < 0) throw cannot_write(folder_);
  // Some cluster file systems have no locks, which is no reason to refuse all work there.
  const bool taken = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat status{};
  if (taken || (fstat(file, &status) == 0 && status.st_nlink == 0)) {  // its holder just removed it
    close(file);
    return false;
  }
  lock_ = file;

  const std::string holder = fmt::format("process {} on {}\n", getpid(), host_name());
  if (write(file, holder.data(), holder.size()) < 0) throw cannot_write(folder_);
  return true;
}

void Destination::release() noexcept {
  std::error_code error;
  if (lock_ >= 0) {
    fs::remove(folder_ / kLockFile, error);
    close(lock_);
  }
  fs::path created = whole_path(folder_);
  while (created != existing_ && rmdir(created.c_str()) == 0) created = created.parent_path();
}

}  // namespace shoal
