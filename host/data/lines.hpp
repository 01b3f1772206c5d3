// A text, line by line and as UTF-8, whatever its encoding and its line ends.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "data/input_file.hpp"

namespace shoal {

// As UTF-8. An empty `encoding` is UTF-8 too. A refusal begins with `place`.
std::string decoded(std::string_view bytes, const std::string& encoding, const std::string& place);

class Lines {
 public:
  // A byte-order mark overrides the encoding. That is empty for UTF-8, and none is given for a file
  // to which --encoding does not apply.
  explicit Lines(InputFile& file, const std::optional<std::string>& encoding = std::nullopt);

  // Without its end, and valid until the next call. False at the end of the text.
  bool next(std::string_view& line);
  // That of the last line given, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] const std::string& source() const { return source_; }
  // Empty unless --encoding named the one in use.
  [[nodiscard]] std::string given_encoding() const { return has_option_ ? encoding_ : ""; }

  // A copy of the coming lines: enough of them to tell how the text is laid out.
  Lines sample();

 private:
  Lines() = default;
  bool read_more();
  std::string read_chunk();
  void require_utf8(std::string_view lines) const;
  [[noreturn]] void refuse(std::string_view read_ahead, std::string_view fault,
                           bool of_encoding = false) const;

  InputFile* file_ = nullptr;  // null in a sample
  std::string source_;
  std::string encoding_;
  bool has_option_ = false;
  std::shared_ptr<void> converter_;
  std::string text_;  // whole lines
  std::size_t taken_ = 0;
  std::string unfinished_;  // the line after them
  bool after_return_ = false;
  std::size_t number_ = 0;
};

}  // namespace shoal
