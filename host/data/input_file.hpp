// Reads a user's file, gzipped or not.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace shoal {

class InputFile {
 public:
  // `role` says what the file is for, as in "data file".
  InputFile(std::string path, std::string_view role);

  // Fewer bytes only at the end. Memory grows with what the file holds, not with what is asked for.
  std::string read(std::size_t bytes);
  // The next bytes, which stay to be read.
  std::string_view peek(std::size_t bytes);
  // All the rest, which must be text, as UTF-8. Text that is not UTF-8 is taken for Latin-1.
  std::string read_text();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  void fill(std::size_t bytes);

  std::string path_;
  std::string role_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
};

inline std::string read_file(const std::string& path, std::string_view role) {
  return InputFile(path, role).read_text();
}

}  // namespace shoal
