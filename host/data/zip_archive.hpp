// The members of a zip archive: a workbook, or a .npz archive of a user's or of shoal's own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/input_file.hpp"
#include "shoal/errors.hpp"

struct zip;

namespace shoal {

class ZipArchive {
 public:
  struct Member {
    std::string name;  // an array's is without ".npy"
    std::uint64_t index = 0;
    std::uint64_t size = 0;
    std::uint64_t packed_size = 0;
  };

  explicit ZipArchive(InputFile& file);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::vector<Member> members() const;
  [[nodiscard]] std::vector<Member> arrays() const;
  // In any letter case.
  [[nodiscard]] std::optional<Member> find(const std::string& name) const;

  // The archive must outlive these files. The first is an array, and is refused if it expands too
  // far. The second has `name` in messages, and gives no more than its stated size.
  [[nodiscard]] InputFile open(const Member& member) const;
  [[nodiscard]] InputFile open_as(const Member& member, std::string name) const;

 private:
  [[nodiscard]] Member member_at(std::int64_t index) const;
  [[nodiscard]] InputError damaged() const;

  std::string path_;
  std::string bytes_;
  std::shared_ptr<zip> zip_;
};

}  // namespace shoal
