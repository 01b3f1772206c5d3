// A vector that starts on a cache line, as SIMD packs and padded rows need.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace shoal {

template <class T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

}  // namespace shoal
