#include "cpu/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace shoal::cpu {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// The number after the word `key`, or the file's first word if there is no key.
std::optional<double> read_number(const std::filesystem::path& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

// A job scheduler sets the limit on some group above the process's own.
double free_in_control_groups() {
  std::ifstream membership("/proc/self/cgroup");
  std::string line;
  while (std::getline(membership, line) && !line.starts_with("0::/")) {
  }
  double free = kUnlimited;
  for (std::filesystem::path group = membership ? line.substr(3) : "/";;
       group = group.parent_path()) {
    const auto folder = "/sys/fs/cgroup" / group.relative_path();
    free = std::min(free, read_number(folder / "memory.max").value_or(kUnlimited) -
                              read_number(folder / "memory.stat", "anon").value_or(0));
    if (!group.has_relative_path()) return free;
  }
}

double free_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return static_cast<double>(limit.rlim_cur) -
         1024 * read_number("/proc/self/status", "VmSize:").value_or(0);
}

}  // namespace

double free_memory() {
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  const double available =
      1024 * read_number("/proc/meminfo", "MemAvailable:").value_or(installed / 1024);
  return std::max(0.0, std::min({available, free_in_control_groups(), free_address_space()}));
}

}  // namespace shoal::cpu
