#include "io/npz.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <cstring>
#include <deque>
#include <memory>
#include <new>

#include "data/formats.hpp"
#include "data/zip_archive.hpp"
#include "io/damaged.hpp"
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

NamedArray read_array(InputFile file, const ZipArchive::Member& member) {
  const ArrayHeader header = read_npy_header(file);
  const std::string bytes = file.read(SIZE_MAX);  // to its end, which checks its checksum
  double count = 1;
  for (const std::uint64_t size : header.shape) count *= static_cast<double>(size);
  const bool whole =
      static_cast<double>(bytes.size()) == count * static_cast<double>(header.type.bytes);
  if (!whole || header.fortran_order || header.type.is_text())
    throw damaged_file(file.path(), "it is damaged");
  const bool real = header.type.kind == ElementType::Kind::kFloat;
  return {member.name,
          {header.shape.begin(), header.shape.end()},
          decode_numbers(bytes, header.type),
          real ? (header.type.bytes == 4 ? Type::kFloat32 : Type::kFloat64) : Type::kInt64};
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
  InputFile file = InputFile::in_memory(source, bytes);
  std::vector<NamedArray> arrays;
  try {
    const ZipArchive archive(file);
    for (const auto& member : archive.arrays())
      arrays.push_back(read_array(archive.open(member), member));
  } catch (const InputError&) {
    throw damaged_file(source, "it is no whole archive of arrays");
  }
  if (arrays.empty()) throw damaged_file(source, "it holds no array");
  return arrays;
}

}  // namespace shoal
