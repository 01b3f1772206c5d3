#include "base/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <fstream>
#include <new>
#include <vector>

namespace shoal {

Digest::Digest() : state_(XXH3_createState(), XXH3_freeState) {
  if (XXH3_128bits_reset(static_cast<XXH3_state_t*>(state_.get())) != XXH_OK)
    throw std::bad_alloc();
}

void Digest::append(std::string_view bytes) {
  XXH3_128bits_update(static_cast<XXH3_state_t*>(state_.get()), bytes.data(), bytes.size());
}

std::streamsize Digest::xsputn(const char* bytes, std::streamsize count) {
  append({bytes, static_cast<std::size_t>(count)});
  return count;
}

std::string Digest::text() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(static_cast<XXH3_state_t*>(state_.get()));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> piece(std::size_t{1} << 16U);
  Digest digest;
  while (file) {
    file.read(piece.data(), std::ssize(piece));
    digest.append({piece.data(), static_cast<std::size_t>(file.gcount())});
  }
  if (!file.eof())
    throw InputError("cannot read " + path.string(), "Check its name and permissions");
  return digest.text();
}

}  // namespace shoal
