// An external model's arrays, on the card.
#include "shoal/backend/external_source.hpp"

#include <tuple>

#include "cuda/device_memory.hpp"
#include "cuda/sources.hpp"

namespace shoal::cuda {
namespace {

template <class Word>
struct CopyRowsKernel {
  WordRows<Word> to;
  WordRows<const Word> from;
  std::size_t rows;
  std::size_t columns;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::size_t row = thread.in_grid() / columns;
    const std::size_t column = thread.in_grid() % columns;
    if (row < rows) to.first[row * to.stride + column] = from.first[row * from.stride + column];
  }
};

struct CardMemory {
  int gpu;
  std::tuple<DeviceVector<float>, DeviceVector<std::uint32_t>> rooms;

  template <class Word>
  Word* room(std::size_t count) {
    auto& own = std::get<DeviceVector<Word>>(rooms);
    if (own.size() < count) own.resize(count);
    return raw(own);
  }
  template <class Word>
  static void copy(WordRows<Word> to, WordRows<const Word> from, std::size_t rows,
                   std::size_t columns) {
    launch(CopyRowsKernel<Word>{to, from, rows, columns},
           static_cast<std::uint32_t>(groups_of(kBlockThreads, rows * columns)), 0);
  }
  static void finish() { finish_launches(); }
};

}  // namespace

std::unique_ptr<GradientSource> make_external_source(const SourceSetup& setup) {
  return std::make_unique<ExternalSource<CardMemory>>(
      *setup.problem, setup.setup,
      CardMemory{static_cast<int>(setup.gpu),
                 {zeros<float>(setup.gpu, 0), zeros<std::uint32_t>(setup.gpu, 0)}});
}

}  // namespace shoal::cuda
