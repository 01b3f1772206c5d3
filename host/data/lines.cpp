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
constexpr const char* kNameTheEncoding =
    "Save it as UTF-8, or name its encoding, as in --encoding windows-1252";

std::shared_ptr<void> open_converter(const std::string& from) {
  iconv_t converter = iconv_open("UTF-8", from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(fmt::format("the encoding {} is unknown to this system", in_quotes(from)),
                     "Give --encoding a name that `iconv -l` lists, such as windows-1252");
  }
  return {converter, iconv_close};
}

// Removes from `text` what it converts, which is all up to a broken or unfinished character.
std::string convert(iconv_t converter, std::string_view& text) {
  std::string utf8(4 * text.size(), '\0');
  char* from = const_cast<char*>(text.data());
  char* to = utf8.data();
  std::size_t left = text.size();
  std::size_t room = utf8.size();
  iconv(converter, &from, &left, &to, &room);
  text.remove_prefix(text.size() - left);
  utf8.resize(utf8.size() - room);
  return utf8;
}

// Takes the mark off the file. Empty if it has none.
std::string encoding_by_mark(InputFile& file) {
  using std::string_view_literals::operator""sv;
  for (const auto& [mark, name] : {std::pair{"\xEF\xBB\xBF"sv, "UTF-8"},
                                   {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                   {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                   {"\xFF\xFE"sv, "UTF-16LE"},
                                   {"\xFE\xFF"sv, "UTF-16BE"}}) {
    if (file.peek(mark.size()) != mark) continue;
    file.read(mark.size());
    return name;
  }
  return "";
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

std::string decoded(std::string_view bytes, const std::string& encoding, const std::string& place) {
  const std::string name = encoding.empty() ? "UTF-8" : encoding;
  std::string text = convert(open_converter(name).get(), bytes);
  if (bytes.empty()) return text;
  throw InputError(fmt::format("{}: the text is not {}", place, name), kNameTheEncoding);
}

Lines::Lines(InputFile& file, const std::optional<std::string>& encoding)
    : file_(&file), source_(file.path()), encoding_(encoding_by_mark(file)) {
  has_option_ = encoding && encoding_.empty();
  if (has_option_) encoding_ = encoding.value_or("");
  if (!encoding_.empty()) converter_ = open_converter(encoding_);
}

void Lines::refuse(std::string_view read_ahead, std::string_view fault, bool of_encoding) const {
  const auto ahead = std::ranges::count(std::string_view(text_).substr(taken_), '\n') +
                     std::ranges::count(read_ahead, '\n');
  throw InputError(fmt::format("{}, line {}: {}", source_, number_ + ahead + 1, fault),
                   of_encoding && has_option_ ? kNameTheEncoding
                                              : "Save it as UTF-8 text, with a line for each row");
}

std::string Lines::read_chunk() {
  if (!converter_) return file_->read(kReadAhead);
  const std::string_view bytes = file_->peek(kReadAhead);
  std::string_view left = bytes;
  std::string chunk = convert(converter_.get(), left);
  if (chunk.empty() && !bytes.empty()) {
    refuse("", fmt::format("the text is not {}, or is cut short", encoding_), true);
  }
  file_->read(bytes.size() - left.size());
  return chunk;
}

void Lines::require_utf8(std::string_view lines) const {
  if (is_utf8(lines)) return;
  std::string_view rest = lines;
  refuse(convert(open_converter("UTF-8").get(), rest), "the text is not UTF-8", true);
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
             "other than gzip, or UTF-16 without its byte-order mark",
             true);
    }
    const std::size_t whole = chunk.rfind('\n') + 1;
    unfinished_.append(chunk, 0, whole == 0 ? chunk.size() : whole);
    if (unfinished_.size() > kMostRowBytes) {
      refuse("", fmt::format("the line is longer than {} MiB", kMostRowBytes >> 20U));
    }
    if (whole == 0) continue;
    text_.erase(0, std::exchange(taken_, 0));
    require_utf8(unfinished_);
    text_ += unfinished_;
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
