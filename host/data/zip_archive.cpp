#include "data/zip_archive.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <utility>

#include "data/limits.hpp"
#include "data/text.hpp"

namespace shoal {

ZipArchive::ZipArchive(InputFile& file) : path_(file.path()) {
  // A zip archive is read from its end, so a pipe must be held whole.
  if (!file.can_reopen()) bytes_ = file.read(SIZE_MAX);
  zip_source_t* source = file.can_reopen()
                             ? zip_source_file_create(path_.c_str(), 0, -1, nullptr)
                             : zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
  if (source != nullptr) zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (zip_) return;
  zip_source_free(source);
  throw damaged();
}

ZipArchive::Member ZipArchive::member_at(std::int64_t index) const {
  zip_stat_t status;
  if (zip_stat_index(zip_.get(), index, 0, &status) != 0) throw damaged();
  return {status.name, status.index, status.size, status.comp_size};
}

std::vector<ZipArchive::Member> ZipArchive::members() const {
  std::vector<Member> all(zip_get_num_entries(zip_.get(), 0));
  for (zip_int64_t index = 0; index < std::ssize(all); ++index) all[index] = member_at(index);
  return all;
}

std::vector<ZipArchive::Member> ZipArchive::arrays() const {
  constexpr std::string_view kSuffix = ".npy";
  std::vector<Member> all = members();
  std::erase_if(all, [&](const Member& member) { return !member.name.ends_with(kSuffix); });
  for (Member& member : all) member.name.resize(member.name.size() - kSuffix.size());
  return all;
}

std::optional<ZipArchive::Member> ZipArchive::find(const std::string& name) const {
  const zip_int64_t index = zip_name_locate(zip_.get(), name.c_str(), ZIP_FL_NOCASE);
  return index < 0 ? std::nullopt : std::optional(member_at(index));
}

InputFile ZipArchive::open(const Member& member) const {
  const std::string name = fmt::format("{}, array {}", path_, in_quotes(member.name));
  if (expands_too_far(member.packed_size, member.size)) {
    throw InputError(fmt::format("{} unpacks to more than {} times its size", name, kMostExpansion),
                     "If it really is a table, save it with numpy.savez, uncompressed");
  }
  return open_as(member, name);
}

InputFile ZipArchive::open_as(const Member& member, std::string name) const {
  zip_file_t* opened = zip_fopen_index(zip_.get(), member.index, 0);
  if (opened == nullptr) throw damaged();
  // libzip does not hold a member to its stated size, on which the guards rest.
  return {std::move(name), "data file",
          [this, entry = std::shared_ptr<zip_file_t>(opened, zip_fclose), left = member.size](
              char* to, std::size_t most) mutable {
            const zip_int64_t got = zip_fread(entry.get(), to, most);
            if (got < 0 || static_cast<zip_uint64_t>(got) > left) throw damaged();
            left -= got;
            return static_cast<std::size_t>(got);
          }};
}

InputError ZipArchive::damaged() const {
  return {path_ + " is a zip archive that is cut short or damaged", "Download or save it again"};
}

}  // namespace shoal
