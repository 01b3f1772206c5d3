#include "data/formats.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "data/text.hpp"
#include "data/zip_archive.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Member = ZipArchive::Member;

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

Pick pick_arrays(const ZipArchive& archive, const std::vector<Member>& members, bool labels_apart,
                 const ColumnChoice& choice, const std::string& path) {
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

RawTable read_npz(const ZipArchive& archive, bool labels_apart, const ColumnChoice& choice) {
  const auto members = archive.arrays();
  const Pick pick = pick_arrays(archive, members, labels_apart, choice, archive.path());
  const bool with_labels = pick.labels != nullptr && !labels_apart;
  InputFile features = archive.open(*pick.features);
  const ArrayHeader header = read_npy_header(features);
  RawTable table = read_array_rows(features, header,
                                   labels_apart || with_labels || header.shape.size() > 2, choice);
  table.source = archive.path();
  table.format = "NumPy archive, rows from " + in_quotes(pick.features->name);
  if (!with_labels) return table;
  InputFile labels = archive.open(*pick.labels);
  read_array_labels(labels, read_npy_header(labels), table, choice);
  table.format += " and labels from " + in_quotes(pick.labels->name);
  return table;
}

}  // namespace shoal
