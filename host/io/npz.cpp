#include "io/npz.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <charconv>
#include <cstring>
#include <deque>
#include <memory>
#include <new>
#include <optional>

#include "io/npy.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Type = NamedArray::Type;
using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

constexpr std::string_view kSuffix = ".npy";

// Calls use(a value of the type, NumPy's name for it).
template <class Use>
auto with_type(Type type, const Use& use) {
  if (type == Type::kFloat64) return use(double{}, "<f8");
  return type == Type::kFloat32 ? use(float{}, "<f4") : use(std::int64_t{}, "<i8");
}

std::string to_npy(const NamedArray& array) {
  return with_type(array.type, [&]<class Value>(Value, std::string_view type) {
    std::string bytes = npy_header(array.shape, type);
    std::size_t next = bytes.size();
    bytes.resize(next + array.values.size() * sizeof(Value));
    for (const double value : array.values) {
      const auto stored = static_cast<Value>(value);
      std::memcpy(&bytes[next], &stored, sizeof stored);
      next += sizeof stored;
    }
    return bytes;
  });
}

std::vector<std::size_t> shape_in(std::string_view npy) {
  std::vector<std::size_t> shape;
  const char* end = npy.data() + npy.size();
  for (std::size_t at = npy.find('('); at < npy.size() - 1;) {
    std::size_t size = 0;
    const auto parsed = std::from_chars(&npy[at + 1], end, size);
    if (parsed.ec != std::errc{}) break;
    shape.push_back(size);
    at = parsed.ptr - npy.data() + 1;
  }
  return shape;
}

std::optional<NamedArray> from_npy(std::string_view npy) {
  if (npy.empty()) return std::nullopt;
  NamedArray array{.shape = shape_in(npy)};
  double count = 1;
  for (const std::size_t size : array.shape) count *= static_cast<double>(size);
  for (const Type type : {Type::kFloat64, Type::kFloat32, Type::kInt64}) {
    array.type = type;
    const bool fits = with_type(type, [&]<class Value>(Value value, std::string_view name) {
      const std::string header = npy_header(array.shape, name);
      if (!npy.starts_with(header) ||
          static_cast<double>(npy.size() - header.size()) != count * sizeof value) {
        return false;
      }
      for (std::size_t at = header.size(); at < npy.size(); at += sizeof value) {
        std::memcpy(&value, &npy[at], sizeof value);
        array.values.push_back(static_cast<double>(value));
      }
      return true;
    });
    if (fits) return array;
  }
  return std::nullopt;
}

// The archive holds a share of the source, which so outlives its closing.
Archive open_archive(const Source& source, int flags) {
  Archive archive(source ? zip_open_from_source(source.get(), flags, nullptr) : nullptr,
                  zip_discard);
  if (archive) zip_source_keep(source.get());
  return archive;
}

// Nothing else can fail in memory.
void require_memory(bool succeeded) {
  if (!succeeded) throw std::bad_alloc();
}

}  // namespace

std::string to_npz(const std::vector<NamedArray>& arrays) {
  constexpr std::uint16_t kFirstDosDate = 0x21;
  std::deque<std::string> members;  // which are read on closing
  const Source buffer(zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  Archive archive = open_archive(buffer, ZIP_TRUNCATE);
  require_memory(archive != nullptr);
  for (const NamedArray& array : arrays) {
    const std::string& npy = members.emplace_back(to_npy(array));
    const auto index = zip_file_add(archive.get(), (array.name + std::string(kSuffix)).c_str(),
                                    zip_source_buffer(archive.get(), npy.data(), npy.size(), 0), 0);
    require_memory(index >= 0 &&
                   zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0 &&
                   zip_file_set_dostime(archive.get(), index, 0, kFirstDosDate, 0) == 0);
  }
  require_memory(zip_close(archive.get()) == 0);
  [[maybe_unused]] const zip_t* closed = archive.release();
  zip_stat_t status;
  require_memory(zip_source_stat(buffer.get(), &status) == 0 && zip_source_open(buffer.get()) == 0);
  std::string bytes(status.size, '\0');
  require_memory(zip_source_read(buffer.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  return bytes;
}

std::vector<NamedArray> from_npz(std::string_view bytes, const std::string& source) {
  const auto damaged = [&](std::string_view how) {
    return InputError(fmt::format("{} is not as a run leaves it: {}", source, how),
                      "Restore the file, or repeat the run");
  };
  const Source buffer(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr),
                      zip_source_free);
  const Archive archive = open_archive(buffer, ZIP_RDONLY);
  if (!archive || bytes.empty()) throw damaged("it is no whole zip archive");
  std::vector<NamedArray> arrays;
  std::size_t unclaimed = bytes.size();  // stored members cannot add up to more
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t status;
    if (zip_stat_index(archive.get(), index, 0, &status) != 0 || status.size > unclaimed ||
        !std::string_view(status.name).ends_with(kSuffix)) {
      throw damaged("a member is compressed, or is no array");
    }
    unclaimed -= status.size;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
        zip_fopen_index(archive.get(), index, 0), zip_fclose);
    std::string npy(status.size, '\0');
    char beyond = 0;  // reading past the end checks the checksum
    const bool whole = member &&
                       zip_fread(member.get(), npy.data(), npy.size()) == std::ssize(npy) &&
                       zip_fread(member.get(), &beyond, 1) == 0;
    auto array = whole ? from_npy(npy) : std::nullopt;
    if (!array) throw damaged("an array is damaged");
    array->name = std::string(status.name, std::strlen(status.name) - kSuffix.size());
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

}  // namespace shoal
