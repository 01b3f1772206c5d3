// XXH3's 128 bits: a check against accidents, not against forgery.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

#include "shoal/backend/bytes.hpp"

namespace shoal {

inline constexpr std::size_t kDigestBytes = 32;

// A sink for an Encoder.
class Digest {
 public:
  Digest();

  void append(const char* bytes, std::size_t count);
  // In hexadecimal, as xxh128sum prints it.
  [[nodiscard]] std::string text() const;

 private:
  std::shared_ptr<void> state_;
};

template <class... Values>
std::string digest_of(const Values&... values) {
  Digest digest;
  Encoder<Digest>{digest}(values...);
  return digest.text();
}

// Throws InputError if it cannot be read.
std::string digest_of_file(const std::filesystem::path& path);

}  // namespace shoal
