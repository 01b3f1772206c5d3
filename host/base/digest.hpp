// XXH3's 128 bits: a check against accidents, not against forgery.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <ostream>
#include <streambuf>
#include <string>

#include "shoal/backend/bytes.hpp"

namespace shoal {

inline constexpr std::size_t kDigestBytes = 32;

class Digest : std::streambuf {
 public:
  Digest();

  void append(std::string_view bytes);
  template <class... Values>
  void add(const Values&... values) {
    std::ostream stream(this);
    cereal::BinaryOutputArchive{stream}(values...);
  }
  // In hexadecimal, as xxh128sum prints it.
  [[nodiscard]] std::string text() const;

 protected:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override;

 private:
  std::shared_ptr<void> state_;
};

template <class... Values>
std::string digest_of(const Values&... values) {
  Digest digest;
  digest.add(values...);
  return digest.text();
}

// Throws InputError if it cannot be read.
std::string digest_of_file(const std::filesystem::path& path);

}  // namespace shoal
