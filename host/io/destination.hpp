// The folder that a command writes to, which no other may write to meanwhile.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

namespace shoal {

class Destination {
 public:
  // Creates and locks the folder that --out names, or else a new one under shoal-runs. Waits up to
  // `patience` for another process to let go of it.
  explicit Destination(const std::optional<std::filesystem::path>& out,
                       std::chrono::seconds patience = {});
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  // Removes the folders that it created, if they are empty.
  ~Destination();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // What the destructor does, for a process that ends without it.
  void release() noexcept;

 private:
  bool try_lock();

  std::filesystem::path folder_;
  std::filesystem::path existing_;  // the nearest folder that was there before
  int lock_ = -1;
};

}  // namespace shoal
