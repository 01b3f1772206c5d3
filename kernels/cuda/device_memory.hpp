// Memory on one GPU. Its users have chosen that device; only freeing chooses it by itself.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_malloc_allocator.h>
#include <thrust/device_vector.h>

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "platform.hpp"
#include "shoal/backend/memory.hpp"
#include "shoal/errors.hpp"

namespace shoal::cuda {

class OutOfDeviceMemory : public SystemError {
 public:
  OutOfDeviceMemory(unsigned gpu, std::size_t bytes)
      : SystemError("the memory of GPU " + std::to_string(gpu) + " ran out when asked for " +
                        as_size(static_cast<double>(bytes)) + " more",
                    "Free the GPU, report fewer times with --points, or use --device cpu") {}
};

// Thrust's own would free on whichever device is current, and some versions throw as they do.
template <class T>
struct OnGpu : thrust::device_malloc_allocator<T> {
  template <class Other>
  struct rebind {
    using other = OnGpu<Other>;
  };

  SHOAL_INLINE OnGpu(unsigned number) : gpu(number) {}

  thrust::device_ptr<T> allocate(std::size_t count) {
    void* address = cuda::allocate(count * sizeof(T));
    if (address == nullptr) throw OutOfDeviceMemory(gpu, count * sizeof(T));
    return thrust::device_ptr<T>(static_cast<T*>(address));
  }
  void deallocate(thrust::device_ptr<T> address, std::size_t /*count*/) noexcept {
    release(gpu, address.get());
  }

  unsigned gpu;
};

template <class T>
using DeviceVector = thrust::device_vector<T, OnGpu<T>>;

template <class T>
DeviceVector<T> zeros(unsigned gpu, std::size_t size) {
  return DeviceVector<T>(size, T{}, OnGpu<T>(gpu));
}

template <class T>
T* raw(DeviceVector<T>& vector) {
  return vector.data().get();
}

// Once the launches before it have finished.
template <class T>
std::vector<T> download(const T* first, std::size_t count) {
  finish_launches();
  std::vector<T> copy(count);
  thrust::copy_n(thrust::device_pointer_cast(first), count, copy.data());
  return copy;
}

// Copies of host tables, which live as long as this does.
class DeviceTables {
 public:
  explicit DeviceTables(unsigned gpu) : gpu_(gpu) {}

  template <class Vector>
  const typename Vector::value_type* upload(const Vector& table) {
    const auto* bytes = reinterpret_cast<const char*>(table.data());
    auto& copy =
        copies_.emplace_back(bytes, bytes + table.size() * sizeof(table[0]), OnGpu<char>(gpu_));
    return reinterpret_cast<const typename Vector::value_type*>(raw(copy));
  }

 private:
  unsigned gpu_;
  std::deque<DeviceVector<char>> copies_;  // which never moves one
};

}  // namespace shoal::cuda
