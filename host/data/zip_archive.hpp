// The arrays of a .npz archive, a user's or shoal's own.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "data/input_file.hpp"
#include "shoal/errors.hpp"

struct zip;

namespace shoal {

class ZipArchive {
 public:
  struct Member {
    std::string name;  // without ".npy"
    std::uint64_t index = 0;
    std::uint64_t size = 0;
    std::uint64_t packed_size = 0;
  };

  explicit ZipArchive(InputFile& file);

  [[nodiscard]] std::vector<Member> arrays() const;
  // The archive must outlive it.
  [[nodiscard]] InputFile open(const Member& member) const;

 private:
  [[nodiscard]] InputError damaged() const;

  std::string path_;
  std::string bytes_;
  std::shared_ptr<zip> zip_;
};

}  // namespace shoal
