// A text, line by line and as UTF-8, whatever its encoding and its line ends.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "data/input_file.hpp"

namespace shoal {

// A byte-order mark announces UTF-16. Otherwise a line that is not UTF-8 is taken for Latin-1.
class Lines {
 public:
  explicit Lines(InputFile& file);

  // Without its end, and valid until the next call. False at the end of the text.
  bool next(std::string_view& line);
  // That of the last line given, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] const std::string& source() const { return source_; }

  // A copy of the coming lines: enough of them to tell how the text is laid out.
  Lines sample();

 private:
  Lines() = default;
  bool read_more();
  std::string read_chunk();
  [[noreturn]] void refuse(std::string_view read_ahead, std::string_view fault) const;

  InputFile* file_ = nullptr;  // null in a sample
  std::string source_;
  std::shared_ptr<void> from_utf16_;
  std::string text_;  // whole lines
  std::size_t taken_ = 0;
  std::string unfinished_;  // the line after them
  bool after_return_ = false;
  std::size_t number_ = 0;
};

}  // namespace shoal
