#include "data/input_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <system_error>
#include <utility>

#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::size_t kChunk = std::size_t{1} << 18U;
constexpr std::size_t kMostTextBytes = std::size_t{8} << 30U;

InputError cannot_read(const std::string& role, const std::string& path) {
  return {
      fmt::format("cannot read the {} {}: {}", role, path, std::generic_category().message(errno)),
      "Check that the path names a file that you may read"};
}

bool is_utf8(std::string_view text) {
  int awaited = 0;
  for (const char character : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(character));
    if ((awaited > 0) != (ones == 1) || ones > 4) return false;
    awaited = ones == 1 ? awaited - 1 : std::max(ones - 1, 0);
  }
  return awaited == 0;
}

std::string from_latin1(std::string_view text) {
  std::string utf8;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte >= 0x80U) utf8 += static_cast<char>(0xC0U | byte >> 6U);
    utf8 += static_cast<char>(byte >= 0x80U ? byte & 0xBFU : byte);
  }
  return utf8;
}

}  // namespace

InputFile::InputFile(std::string path, std::string_view role)
    : path_(std::move(path)), role_(role), file_(gzopen(path_.c_str(), "rb"), gzclose) {
  if (!file_) throw cannot_read(role_, path_);
}

void InputFile::fill(std::size_t bytes) {
  while (buffer_.size() < bytes) {
    const std::size_t held = buffer_.size();
    const auto wanted = static_cast<unsigned>(std::min(kChunk, bytes - held));
    buffer_.resize(held + wanted);
    const int got = gzread(file_.get(), &buffer_[held], wanted);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw cannot_read(role_, path_);
    if (status != Z_OK) {
      throw InputError(fmt::format("the {} {} is a gzip archive that is {}", role_, path_,
                                   status == Z_BUF_ERROR ? "cut short" : "damaged"),
                       "Download or compress it again");
    }
    buffer_.resize(held + got);
    if (got == 0) return;
  }
}

std::string_view InputFile::peek(std::size_t bytes) {
  fill(bytes);
  return std::string_view(buffer_).substr(0, bytes);
}

std::string InputFile::read(std::size_t bytes) {
  fill(bytes);
  std::string rest = buffer_.substr(std::min(bytes, buffer_.size()));
  buffer_.resize(buffer_.size() - rest.size());
  return std::exchange(buffer_, std::move(rest));
}

std::string InputFile::read_text() {
  std::string text;
  for (std::string chunk = read(kChunk); !chunk.empty(); chunk = read(kChunk)) {
    if (chunk.find('\0') != std::string::npos) {
      throw InputError(fmt::format("the {} {} is not plain text: it may be a zip archive, a "
                                   "spreadsheet, or UTF-16",
                                   role_, path_),
                       "Save it as UTF-8 text");
    }
    if (text.size() >= kMostTextBytes) {
      throw InputError(fmt::format("the {} {} holds more than {} GiB of text", role_, path_,
                                   kMostTextBytes >> 30U),
                       "Use a random subset of its rows");
    }
    text += chunk;
  }
  if (is_utf8(text)) return text;
  return from_latin1(std::string_view(text).substr(text.starts_with("\uFEFF") ? 3 : 0));
}

}  // namespace shoal
