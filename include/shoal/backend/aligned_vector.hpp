// A vector that starts on a cache line, as SIMD packs and padded rows need.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace shoal {

// Large arrays ask for huge pages, since rows are read at random.
template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}
  bool operator==(const AlignedAllocator&) const = default;

  // Leaves room for rounding up.
  static constexpr std::size_t max_size() { return (PTRDIFF_MAX - kHugePage) / sizeof(T); }

  T* allocate(std::size_t count) {
    const std::size_t unit = alignment(count);
    const std::size_t bytes = (count * sizeof(T) + unit - 1) / unit * unit;
    void* memory = ::operator new(bytes, std::align_val_t{unit});
    if (unit == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);  // a refusal costs only speed
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, std::size_t count) {
    ::operator delete(memory, std::align_val_t{alignment(count)});
  }

 private:
  static constexpr std::size_t kCacheLine = 64;
  static constexpr std::size_t kHugePage = std::size_t{2} << 20U;

  static std::size_t alignment(std::size_t count) {
    return count * sizeof(T) >= kHugePage / 8 ? kHugePage : kCacheLine;
  }
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace shoal
