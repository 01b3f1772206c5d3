// Unpacking takes a second thread whatever --threads says.
#include "data/input_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <future>
#include <memory>
#include <new>
#include <system_error>
#include <utility>

#include "data/limits.hpp"
#include "data/lines.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::size_t kChunk = std::size_t{1} << 18U;
constexpr std::string_view kStandardInputName = "standard input";

InputFile::Source open_source(const std::string& path, std::string_view role) {
  const auto cannot_read = [path, what = std::string(role)] {
    return InputError(fmt::format("cannot read the {} {}: {}", what, path,
                                  std::generic_category().message(errno)),
                      "Check that the path names a file that you may read");
  };
  std::FILE* opened = path == kStandardInput ? stdin : std::fopen(path.c_str(), "rb");
  if (opened == nullptr) throw cannot_read();
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* done) {
    if (done != stdin) std::fclose(done);
  });
  return [file, cannot_read](char* to, std::size_t most) -> std::size_t {
    if (std::feof(file.get()) != 0) return 0;
    const std::size_t got = std::fread(to, 1, most, file.get());
    if (std::ferror(file.get()) != 0) throw cannot_read();
    return got;
  };
}

// zlib's own gzread cannot tell how much it has taken from a pipe, which the guard needs.
class Gunzip {
 public:
  Gunzip(InputFile::Source source, std::string first_bytes, std::string title)
      : source_(std::move(source)), packed_(std::move(first_bytes)), title_(std::move(title)) {
    constexpr int kGzipWindow = 31;
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
    offer();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  std::size_t read(char* to, std::size_t most) {
    stream_.next_out = reinterpret_cast<Bytef*>(to);
    stream_.avail_out = static_cast<uInt>(most);
    while (stream_.avail_out == most) {
      if (stream_.avail_in == 0) {
        packed_.resize(kChunk);
        packed_.resize(source_(packed_.data(), kChunk));
        offer();
      }
      if (between_members_ && stream_.avail_in == 0) return 0;
      if (between_members_ && !reaches_member()) continue;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      between_members_ = status == Z_STREAM_END;
      if (between_members_) inflateReset(&stream_);
      if (status == Z_OK || between_members_) continue;
      throw InputError(fmt::format("{} is a gzip archive that is {}", title_,
                                   status == Z_BUF_ERROR ? "cut short" : "damaged"),
                       "Download or compress it again");
    }
    unpacked_ += most - stream_.avail_out;
    if (expands_too_far(offered_ - stream_.avail_in, unpacked_)) {
      throw InputError(
          fmt::format("{} unpacks to more than {} times its size", title_, kMostExpansion),
          "If it really is a table, unpack it first");
    }
    return most - stream_.avail_out;
  }

 private:
  // Passes over the zeros that fill a block, and the line end that a download may add. Anything
  // else may be rows that were appended, or a damaged member.
  bool reaches_member() {
    constexpr Bytef kFirstByte = 0x1F;
    for (; stream_.avail_in > 0; --stream_.avail_in, ++stream_.next_in) {
      const Bytef byte = *stream_.next_in;
      if (byte == kFirstByte) return true;
      if (byte == 0 || byte == '\n' || byte == '\r' || byte == ' ') continue;
      throw InputError(title_ + " is a gzip archive with other data after its end",
                       "Download or compress it again");
    }
    return false;
  }

  void offer() {
    stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream_.avail_in = static_cast<uInt>(packed_.size());
    offered_ += packed_.size();
  }

  InputFile::Source source_;
  std::string packed_;
  std::string title_;
  z_stream stream_{};
  bool between_members_ = false;
  std::size_t offered_ = 0;
  std::size_t unpacked_ = 0;
};

// Takes a source's next chunk on another thread while the reader works on this one. A fault shows
// only when the reader gets to it.
class ReadAhead {
 public:
  explicit ReadAhead(InputFile::Source source) : source_(std::move(source)) {}

  std::size_t read(char* to, std::size_t most) {
    if (taken_ == chunk_.size()) {
      chunk_ = next_.valid() ? next_.get() : read_chunk();
      taken_ = 0;
      // With both policies, the work falls to the reader if no thread can be had.
      constexpr auto kPolicy = std::launch::async | std::launch::deferred;
      if (!chunk_.empty()) next_ = std::async(kPolicy, [this] { return read_chunk(); });
    }
    const std::size_t got = chunk_.copy(to, most, taken_);
    taken_ += got;
    return got;
  }

 private:
  std::string read_chunk() {
    std::string chunk(kChunk, '\0');
    chunk.resize(source_(chunk.data(), chunk.size()));
    return chunk;
  }

  InputFile::Source source_;
  std::string chunk_;
  std::size_t taken_ = 0;
  std::future<std::string> next_;  // last, so that its thread ends before the source does
};

}  // namespace

InputFile::InputFile(const std::string& path, std::string_view role)
    : InputFile(path == kStandardInput ? std::string(kStandardInputName) : path, role,
                open_source(path, role)) {
  std::error_code ignored;
  const bool regular = path != kStandardInput && std::filesystem::is_regular_file(path, ignored);
  can_reopen_ = regular && !gzipped_;
  // Not for a pipe, where an error would have to wait until the other thread's read returns.
  if (!regular || !gzipped_) return;
  const auto ahead = std::make_shared<ReadAhead>(std::move(source_));
  source_ = [ahead](char* to, std::size_t most) { return ahead->read(to, most); };
}

InputFile::InputFile(std::string name, std::string_view role, Source source)
    : path_(std::move(name)), role_(role), source_(std::move(source)) {
  gzipped_ = peek(2) == "\x1F\x8B";
  if (!gzipped_) return;
  const auto gunzip = std::make_shared<Gunzip>(source_, std::exchange(buffer_, {}), title());
  source_ = [gunzip](char* to, std::size_t most) { return gunzip->read(to, most); };
}

InputFile InputFile::in_memory(std::string name, std::string_view bytes) {
  return {std::move(name), "data file", [bytes](char* to, std::size_t most) mutable {
            const std::size_t got = bytes.copy(to, most);
            bytes.remove_prefix(got);
            return got;
          }};
}

std::string InputFile::title() const {
  return path_ == kStandardInputName ? path_ : fmt::format("the {} {}", role_, path_);
}

std::string_view InputFile::peek(std::size_t bytes) {
  while (buffer_.size() - taken_ < bytes) {
    buffer_.erase(0, std::exchange(taken_, 0));
    const std::size_t held = buffer_.size();
    buffer_.resize(held + std::min(kChunk, bytes - held));
    const std::size_t got = source_(&buffer_[held], buffer_.size() - held);
    buffer_.resize(held + got);
    if (got == 0) break;
    total_ += got;
    if (total_ <= kMostFileBytes) continue;
    throw InputError(fmt::format("{} holds more than {} GiB", title(), kMostFileBytes >> 30U),
                     "Use a random subset of its rows");
  }
  return std::string_view(buffer_).substr(taken_, bytes);
}

std::string InputFile::read(std::size_t bytes) {
  const std::size_t got = peek(bytes).size();
  if (taken_ == 0 && got == buffer_.size()) return std::exchange(buffer_, {});
  return buffer_.substr(std::exchange(taken_, taken_ + got), got);
}

std::string read_file(const std::string& path, std::string_view role) {
  InputFile file(path, role);
  Lines lines(file);
  std::string text;
  for (std::string_view line; lines.next(line);) text.append(line) += '\n';
  return text;
}

}  // namespace shoal
