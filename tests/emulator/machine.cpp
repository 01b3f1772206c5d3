#include "machine.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <new>
#include <optional>
#include <stdexcept>

#include "platform.hpp"
#include "shoal/errors.hpp"

namespace shoal::cuda {
namespace {

constexpr std::align_val_t kAlignment{256};
// Addresses are this far past that. Beside a round number, the padding in a kernel's arguments may
// hold the upper half of an old pointer, and the two must not pass for an allocation.
constexpr std::size_t kOffset = 16;

struct Device {
  emulator::Card card;
  emulator::Usage usage;
};

struct Allocation {
  unsigned gpu;
  std::size_t bytes;
};

std::mutex mutex;  // for these two
std::vector<Device> devices(1);
std::map<std::uintptr_t, Allocation> allocations;

// CUDA would fall back on GPU 0, and so hide the mistake on a machine with one.
thread_local std::optional<unsigned> chosen;

unsigned chosen_gpu() {
  if (!chosen) throw std::logic_error("emulator: this thread has chosen no device");
  return *chosen;
}

Device& chosen_device() { return devices.at(chosen_gpu()); }

void require_no_recording() {
  if (emulator::recording != nullptr) throw std::logic_error("emulator: a graph cannot hold this");
}

void install(const std::vector<emulator::Card>& cards) {
  const std::scoped_lock lock(mutex);
  devices.clear();
  for (const auto& card : cards) devices.push_back({card});
  chosen.reset();
}

}  // namespace

emulator::Machine::Machine(const std::vector<Card>& cards) { install(cards); }

emulator::Machine::~Machine() { install({Card{}}); }

emulator::Usage emulator::Machine::usage(unsigned gpu) {
  const std::scoped_lock lock(mutex);
  return devices.at(gpu).usage;
}

void emulator::Machine::set_really_free(unsigned gpu, double bytes) {
  const std::scoped_lock lock(mutex);
  devices.at(gpu).card.really_free = bytes;
}

void emulator::admit_launch(std::span<const std::byte> arguments, std::size_t blocks) {
  std::unique_lock lock(mutex);
  for (std::uintptr_t word = 0; arguments.size() >= sizeof word;
       arguments = arguments.subspan(sizeof word)) {
    std::memcpy(&word, arguments.data(), sizeof word);
    const auto found = allocations.find(word);
    if (found != allocations.end() && found->second.gpu != chosen_gpu()) {
      throw std::logic_error("emulator: a kernel was handed another device's memory");
    }
  }
  ++chosen_device().usage.launches;
  chosen_device().usage.blocks += blocks;
  const auto hook = chosen_device().card.before_launch;
  lock.unlock();
  if (hook) hook();
}

emulator::Card emulator::chosen_card() {
  const std::scoped_lock lock(mutex);
  return chosen_device().card;
}

void emulator::count(std::size_t Usage::* counter) {
  const std::scoped_lock lock(mutex);
  ++(chosen_device().usage.*counter);
}

void finish_launches() {
  require_no_recording();
  chosen_gpu();
}

void* allocate(std::size_t bytes) {
  require_no_recording();
  const std::scoped_lock lock(mutex);
  auto& [card, usage] = chosen_device();
  if (static_cast<double>(usage.bytes + bytes) > std::min(card.bytes, card.really_free)) {
    ++usage.failed_allocations;
    return nullptr;
  }
  void* address = static_cast<std::byte*>(::operator new(kOffset + bytes, kAlignment)) + kOffset;
  allocations[reinterpret_cast<std::uintptr_t>(address)] = {chosen_gpu(), bytes};
  usage.bytes += bytes;
  return address;
}

void release(unsigned gpu, void* address) noexcept {
  const std::scoped_lock lock(mutex);
  const auto freed = allocations.extract(reinterpret_cast<std::uintptr_t>(address));
  if (!freed || freed.mapped().gpu != gpu) {
    std::fputs("emulator: memory was freed on a device that does not own it\n", stderr);
    std::abort();
  }
  chosen = gpu;
  devices[gpu].usage.bytes -= freed.mapped().bytes;
  ::operator delete(static_cast<std::byte*>(address) - kOffset, kAlignment);
}

double free_device_bytes() {
  const std::scoped_lock lock(mutex);
  return chosen_device().card.bytes - static_cast<double>(chosen_device().usage.bytes);
}

CardSizes card_sizes() {
  const emulator::Card card = emulator::chosen_card();
  return {card.multiprocessors, card.shared_bytes};
}

unsigned count_devices() {
  const std::scoped_lock lock(mutex);
  return static_cast<unsigned>(devices.size());
}

void choose_device(unsigned gpu) {
  const std::scoped_lock lock(mutex);
  devices.at(gpu).usage.has_context = true;
  chosen = gpu;
}

DeviceInfo describe_device() {
  const std::scoped_lock lock(mutex);
  if (!chosen_device().card.is_usable) throw SystemError("it is broken", "Mend it");
  return {"emulator", "emulator of host threads", ""};
}

}  // namespace shoal::cuda
