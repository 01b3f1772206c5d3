// Reading one table in several formats, from memory and on one core. Items are its values.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <zlib.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "data/read_table.hpp"
#include "data/synthetic.hpp"
#include "io/npy.hpp"

namespace shoal {
namespace {

constexpr std::size_t kTableRows = 10'000;
constexpr std::size_t kTableFeatures = 50;

std::string csv_of(const RawTable& table) {
  std::string text;
  for (std::size_t row = 0; row < kTableRows; ++row) {
    for (std::size_t i = 0; i < kTableFeatures; ++i)
      text += fmt::format("{:.5f},", table.feature(row, i));
    text += table.targets[row] + '\n';
  }
  return text;
}

std::string gzipped_csv_of(const RawTable& table) {
  constexpr int kGzipWindow = 31;
  constexpr int kMemoryLevel = 8;
  std::string text = csv_of(table);
  std::string packed(text.size(), '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(text.data()),
                  .avail_in = static_cast<uInt>(text.size()),
                  .next_out = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_out = static_cast<uInt>(packed.size())};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kMemoryLevel,
               Z_DEFAULT_STRATEGY);
  const int status = deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) throw std::runtime_error("zlib could not compress the table");
  packed.resize(stream.total_out);
  return packed;
}

std::string libsvm_of(const RawTable& table) {
  std::string text;
  for (std::size_t row = 0; row < kTableRows; ++row) {
    text += table.targets[row];
    for (std::size_t i = 0; i < kTableFeatures; ++i)
      text += fmt::format(" {}:{:.5f}", i + 1, table.feature(row, i));
    text += '\n';
  }
  return text;
}

std::string npy_of(const RawTable& table) {
  std::string bytes = npy_header({kTableRows, kTableFeatures + 1}, "<f8");
  const auto append = [&](double value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  for (std::size_t row = 0; row < kTableRows; ++row) {
    for (std::size_t i = 0; i < kTableFeatures; ++i) append(table.feature(row, i));
    append(std::stod(table.targets[row]));
  }
  return bytes;
}

template <std::string (*Write)(const RawTable&)>
void reader(benchmark::State& state) {
  static const std::string bytes =
      Write(gaussian_table(kTableRows, kTableFeatures, TargetKind::kSign, 0));
  std::size_t values = 0;
  while (state.KeepRunning()) {
    InputFile file = InputFile::in_memory("table", bytes);
    values += read_table(file, nullptr, {}).features.size();
  }
  if (values != kTableRows * kTableFeatures * static_cast<std::size_t>(state.iterations())) {
    state.SkipWithError("the table came back in another shape");
  }
  state.SetItemsProcessed(static_cast<std::int64_t>(values));
}

BENCHMARK(reader<csv_of>)->Name("reader/csv")->Unit(benchmark::kMillisecond);
BENCHMARK(reader<gzipped_csv_of>)->Name("reader/gzipped_csv")->Unit(benchmark::kMillisecond);
BENCHMARK(reader<libsvm_of>)->Name("reader/libsvm")->Unit(benchmark::kMillisecond);
BENCHMARK(reader<npy_of>)->Name("reader/npy")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace shoal
