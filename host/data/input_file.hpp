// The bytes of a user's file, gzipped or not, a piece at a time.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace shoal {

inline constexpr std::string_view kStandardInput = "-";

inline std::string located(const std::string& path, const std::filesystem::path& folder) {
  return path == kStandardInput ? path : (folder / path).string();
}

class InputFile {
 public:
  // Writes at most so many bytes and returns their number, which is 0 only at the end.
  using Source = std::function<std::size_t(char* to, std::size_t most)>;

  // `role` says what the file is for, as in "data file".
  InputFile(const std::string& path, std::string_view role);
  InputFile(std::string name, std::string_view role, Source source);
  // The bytes must outlive the file.
  static InputFile in_memory(std::string name, std::string_view bytes);

  // Fewer bytes only at the end. Memory grows with what the file holds, not with what is asked for.
  std::string read(std::size_t bytes);
  // The next bytes, which stay to be read.
  std::string_view peek(std::size_t bytes);

  // Or its name in messages, where it has no path.
  [[nodiscard]] const std::string& path() const { return path_; }
  // As in "the data file x.csv".
  [[nodiscard]] std::string title() const;
  // Whether opening path() again would give the same bytes.
  [[nodiscard]] bool can_reopen() const { return can_reopen_; }

 private:
  std::string path_;
  std::string role_;
  Source source_;
  bool gzipped_ = false;
  bool can_reopen_ = false;
  std::string buffer_;
  std::size_t taken_ = 0;  // from the buffer
  std::size_t total_ = 0;  // from the source
};

// A whole text, as Lines gives it.
std::string read_file(const std::string& path, std::string_view role);

}  // namespace shoal
