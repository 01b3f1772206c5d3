// Device memory, and reductions over it, through Thrust.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_allocator.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/device_memory_resource.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/system_error.h>
#include <thrust/transform_reduce.h>

#include <cstddef>
#include <cstdint>
#include <list>
#include <vector>

namespace shoal::cuda {

// Thrust's own resource throws when freeing fails, which ends the program inside a destructor.
// Freeing fails only after an earlier fault, and that is the one to report.
class DeviceResource final : public thrust::mr::memory_resource<thrust::device_ptr<void>> {
 public:
  pointer do_allocate(std::size_t bytes, std::size_t alignment) override {
    return upstream_.allocate(bytes, alignment);
  }

  void do_deallocate(pointer address, std::size_t bytes, std::size_t alignment) override {
    try {
      upstream_.do_deallocate(address, bytes, alignment);
    } catch (const thrust::system_error&) {  // NOLINT(bugprone-empty-catch): see above
    }
  }

 private:
  thrust::device_ptr_memory_resource<thrust::device_memory_resource> upstream_;
};

template <class T>
using DeviceVector =
    thrust::device_vector<T, thrust::mr::stateless_resource_allocator<T, DeviceResource>>;

// Working memory that grows on demand and does not keep its contents when it does.
template <class T>
class DeviceBuffer {
 public:
  T* at_least(std::size_t size) {
    if (storage_.size() < size) {
      DeviceVector<T>().swap(storage_);  // freed first, to keep the peak low
      storage_.resize(size);
    }
    return thrust::raw_pointer_cast(storage_.data());
  }

  T* zeros(std::size_t size) {
    T* first = at_least(size);
    if (size > 0) thrust::fill_n(storage_.begin(), size, T{});
    return first;
  }

  [[nodiscard]] std::vector<T> download(std::size_t size) const {
    std::vector<T> copy(size);
    if (size > 0) thrust::copy_n(storage_.begin(), size, copy.begin());
    return copy;
  }

 private:
  DeviceVector<T> storage_;
};

// Copies of host tables, which live as long as this does.
class DeviceTables {
 public:
  template <class Vector>
  const typename Vector::value_type* upload(const Vector& table) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(table.data());
    const auto& copy = copies_.emplace_back(bytes, bytes + table.size() * sizeof(table[0]));
    return reinterpret_cast<const typename Vector::value_type*>(
        thrust::raw_pointer_cast(copy.data()));
  }

 private:
  std::list<DeviceVector<unsigned char>> copies_;
};

// Thrust's plain reduction gives the same bits on every run on one GPU; its keyed one does not.
class Reducer {
 public:
  template <class Value, class Read, class Combine>
  Value over_chains(std::uint32_t chains, Read read, Value identity, Combine combine) {
    thrust::mr::allocator<char, Pool> scratch(&pool_);
    const thrust::counting_iterator<std::uint32_t> first(0);
    return thrust::transform_reduce(thrust::device(scratch), first, first + chains, read, identity,
                                    combine);
  }

 private:
  // Without a pool, every reduction would allocate and free on the device.
  using Pool = thrust::mr::disjoint_unsynchronized_pool_resource<DeviceResource,
                                                                 thrust::mr::new_delete_resource>;
  Pool pool_;
};

}  // namespace shoal::cuda
