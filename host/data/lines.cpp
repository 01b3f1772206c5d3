#include "data/lines.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "data/limits.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::size_t kReadAhead = std::size_t{1} << 18U;

std::shared_ptr<void> open_converter(const char* from) {
  iconv_t converter = iconv_open("UTF-8", from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw SystemError(fmt::format("this system's iconv cannot read {}", from),
                      "Save the file as UTF-8");
  }
  return {converter, iconv_close};
}

// Removes from `text` what it converts, which is all up to a broken or unfinished character.
std::string convert(iconv_t converter, std::string_view& text) {
  std::string utf8(2 * text.size(), '\0');
  char* from = const_cast<char*>(text.data());
  char* to = utf8.data();
  std::size_t left = text.size();
  std::size_t room = utf8.size();
  iconv(converter, &from, &left, &to, &room);
  text.remove_prefix(text.size() - left);
  utf8.resize(utf8.size() - room);
  return utf8;
}

// Line by line, so that the result does not depend on where a chunk ends.
void append_as_utf8(std::string& text, std::string_view lines) {
  if (is_utf8(lines)) {
    text += lines;
    return;
  }
  const auto from_latin1 = open_converter("ISO-8859-1");
  while (!lines.empty()) {
    std::string_view line = lines.substr(0, lines.find('\n') + 1);
    lines.remove_prefix(line.size());
    text += is_utf8(line) ? std::string(line) : convert(from_latin1.get(), line);
  }
}

void unify_line_ends(std::string& chunk, bool& after_return) {
  if (!after_return && chunk.find('\r') == std::string::npos) return;
  auto kept = chunk.begin();
  for (const char character : chunk) {
    const bool ends_pair = std::exchange(after_return, character == '\r') && character == '\n';
    if (!ends_pair) *kept++ = after_return ? '\n' : character;
  }
  chunk.erase(kept, chunk.end());
}

}  // namespace

Lines::Lines(InputFile& file) : file_(&file), source_(file.path()) {
  if (file.peek(3) == "\xEF\xBB\xBF") {
    file.read(3);
  } else if (file.peek(2) == "\xFF\xFE" || file.peek(2) == "\xFE\xFF") {
    from_utf16_ = open_converter(file.read(2) == "\xFF\xFE" ? "UTF-16LE" : "UTF-16BE");
  }
}

void Lines::refuse(std::string_view read_ahead, std::string_view fault) const {
  const auto ahead = std::ranges::count(std::string_view(text_).substr(taken_), '\n') +
                     std::ranges::count(read_ahead, '\n');
  throw InputError(fmt::format("{}, line {}: {}", source_, number_ + ahead + 1, fault),
                   "Save it as UTF-8 text, with a line for each row");
}

std::string Lines::read_chunk() {
  if (!from_utf16_) return file_->read(kReadAhead);
  const std::string_view bytes = file_->peek(kReadAhead);
  std::string_view left = bytes;
  std::string chunk = convert(from_utf16_.get(), left);
  if (chunk.empty() && !bytes.empty()) refuse("", "the UTF-16 is broken or cut short");
  file_->read(bytes.size() - left.size());
  return chunk;
}

bool Lines::read_more() {
  while (file_ != nullptr) {
    std::string chunk = read_chunk();
    if (chunk.empty() && unfinished_.empty()) break;
    if (chunk.empty()) chunk += '\n';
    unify_line_ends(chunk, after_return_);
    if (const std::size_t zero = chunk.find('\0'); zero != std::string::npos) {
      refuse(std::string_view(chunk).substr(0, zero),
             "a zero byte shows that this is not plain text. It may be a spreadsheet, an archive "
             "other than gzip, or UTF-16 without its byte-order mark");
    }
    const std::size_t whole = chunk.rfind('\n') + 1;
    unfinished_.append(chunk, 0, whole == 0 ? chunk.size() : whole);
    if (unfinished_.size() > kMostRowBytes) {
      refuse("", fmt::format("the line is longer than {} MiB", kMostRowBytes >> 20U));
    }
    if (whole == 0) continue;
    text_.erase(0, std::exchange(taken_, 0));
    append_as_utf8(text_, unfinished_);
    unfinished_.assign(chunk, whole);
    return true;
  }
  return false;
}

bool Lines::next(std::string_view& line) {
  if (taken_ == text_.size() && !read_more()) return false;
  const std::size_t end = text_.find('\n', taken_);
  line = std::string_view(text_).substr(taken_, end - taken_);
  taken_ = end + 1;
  ++number_;
  return true;
}

Lines Lines::sample() {
  // Counted in lines first, so that the encoding and the line ends do not change the sample.
  constexpr std::size_t kMostLines = 2000;
  constexpr std::size_t kFewestLines = 8;
  constexpr std::size_t kEnoughBytes = std::size_t{2} << 20U;
  std::size_t size = 0;
  for (std::size_t count = 0; count < kMostLines; ++count) {
    if (size >= (count < kFewestLines ? kMostRowBytes : kEnoughBytes)) break;
    if (taken_ + size == text_.size() && !read_more()) break;
    size = text_.find('\n', taken_ + size) + 1 - taken_;
  }
  Lines copy;
  copy.source_ = source_;
  copy.text_ = text_.substr(taken_, size);
  copy.number_ = number_;
  return copy;
}

}  // namespace shoal
