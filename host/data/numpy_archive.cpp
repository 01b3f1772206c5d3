#include "data/numpy_archive.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>

#include "data/numpy_header.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

struct Member {
  std::string name;  // without ".npy"
  zip_stat_t status;
};

class Archive {
 public:
  explicit Archive(InputFile& file) : path_(file.path()) {
    // A zip archive is read from its end, so a pipe must be held whole.
    if (!file.can_reopen()) bytes_ = file.read(SIZE_MAX);
    zip_source_t* source = file.can_reopen()
                               ? zip_source_file_create(path_.c_str(), 0, -1, nullptr)
                               : zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
    if (source != nullptr) zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (zip_) return;
    zip_source_free(source);
    throw damaged();
  }

  [[nodiscard]] std::vector<Member> arrays() const {
    constexpr std::string_view kSuffix = ".npy";
    std::vector<Member> members;
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
      zip_stat_t status;
      if (zip_stat_index(zip_.get(), index, 0, &status) != 0) throw damaged();
      const std::string name = status.name;
      if (name.ends_with(kSuffix)) {
        members.push_back({name.substr(0, name.size() - kSuffix.size()), status});
      }
    }
    return members;
  }

  [[nodiscard]] InputFile open(const Member& member) const {
    const std::string name = fmt::format("{}, array {}", path_, in_quotes(member.name));
    if (expands_too_far(member.status.comp_size, member.status.size)) {
      throw InputError(
          fmt::format("{} unpacks to more than {} times its size", name, kMostExpansion),
          "If it really is a table, save it with numpy.savez, uncompressed");
    }
    zip_file_t* opened = zip_fopen_index(zip_.get(), member.status.index, 0);
    if (opened == nullptr) throw damaged();
    // libzip does not hold a member to its stated size, on which that guard rests.
    return {name, "data file",
            [this, entry = std::shared_ptr<zip_file_t>(opened, zip_fclose),
             left = member.status.size](char* to, std::size_t most) mutable {
              const zip_int64_t got = zip_fread(entry.get(), to, most);
              if (got < 0 || static_cast<zip_uint64_t>(got) > left) throw damaged();
              left -= got;
              return static_cast<std::size_t>(got);
            }};
  }

 private:
  [[nodiscard]] InputError damaged() const {
    return {path_ + " is a zip archive that is cut short or damaged", "Download or save it again"};
  }

  std::string path_;
  std::string bytes_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
};

struct Pick {
  const Member* features = nullptr;
  const Member* labels = nullptr;
};

Pick pick_by_name(const std::vector<Member>& members, bool for_training) {
  const auto find = [&](std::initializer_list<std::string_view> stems,
                        std::string_view part) -> const Member* {
    for (const std::string_view stem : stems) {
      const auto found = std::ranges::find_if(members, [&](const Member& member) {
        const std::string key = name_key(member.name);
        return key == trimmed(fmt::format("{} {}", stem, part)) ||
               key == fmt::format("{} {}", part, stem);
      });
      if (found != members.end()) return &*found;
    }
    return nullptr;
  };
  for (const std::string_view part : {for_training ? "train" : "test", "", "train"}) {
    if (const Member* features = find({"x", "features", "data", "images"}, part)) {
      return {features, find({"y", "labels", "label", "target", "targets"}, part)};
    }
  }
  return {};
}

Pick pick_arrays(const Archive& archive, const std::vector<Member>& members, bool labels_apart,
                 const ColumnChoice& choice, const std::string& path) {
  if (members.empty()) {
    throw InputError(path + " is a zip archive with no NumPy array in it, as a spreadsheet is",
                     "Unpack it, or save the table as CSV");
  }
  if (members.size() == 1) return {members.data()};
  const Pick named = pick_by_name(members, choice.like == nullptr);
  if (named.labels != nullptr) return named;
  if (named.features != nullptr && (labels_apart || choice.may_lack_target)) return named;
  const auto is_list = [&](const Member& member) {
    InputFile array = archive.open(member);
    return read_npy_header(array).shape.size() == 1;
  };
  if (members.size() == 2 && is_list(members[0]) != is_list(members[1])) {
    const std::size_t labels = is_list(members[0]) ? 0 : 1;
    return {&members[1 - labels], &members[labels]};
  }
  std::vector<std::string> names(members.size());
  std::ranges::transform(members, names.begin(), &Member::name);
  throw InputError(fmt::format("{} has the arrays {}, and it is not clear which to read", path,
                               quoted_list(names)),
                   "Name the features X and the labels y");
}

}  // namespace

bool is_zip(InputFile& file) {
  return file.peek(4) == "PK\x03\x04" || file.peek(4) == "PK\x05\x06";
}

RawTable read_npz(InputFile& file, bool labels_apart, const ColumnChoice& choice) {
  const Archive archive(file);
  const auto members = archive.arrays();
  const Pick pick = pick_arrays(archive, members, labels_apart, choice, file.path());
  const bool with_labels = pick.labels != nullptr && !labels_apart;
  InputFile features = archive.open(*pick.features);
  const ArrayHeader header = read_npy_header(features);
  RawTable table = read_array_rows(features, header,
                                   labels_apart || with_labels || header.shape.size() > 2, choice);
  table.source = file.path();
  table.format = "NumPy archive, rows from " + in_quotes(pick.features->name);
  if (!with_labels) return table;
  InputFile labels = archive.open(*pick.labels);
  read_array_labels(labels, read_npy_header(labels), table, choice);
  table.format += " and labels from " + in_quotes(pick.labels->name);
  return table;
}

}  // namespace shoal
