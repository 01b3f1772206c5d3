// The encoding of checkpoints, snapshots and messages between ranks (docs/formats.md). Numbers are
// little-endian, and a list or a text follows its length. A struct lists its parts once, for both
// directions, in `fields(archive, value)`.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "shoal/errors.hpp"

namespace shoal {

static_assert(std::endian::native == std::endian::little);

template <class Value>
concept Number = std::is_arithmetic_v<Value> || std::is_enum_v<Value>;

// Not a type derived from a list, such as Tally, which has more parts.
template <class Value>
inline constexpr bool kIsList = std::is_same_v<Value, std::string>;
template <class Item, class Allocator>
inline constexpr bool kIsList<std::vector<Item, Allocator>> = true;

template <class Archive, class Value, std::size_t Size>
void fields(Archive& archive, std::array<Value, Size>& values) {
  for (Value& value : values) archive(value);
}

// A sink has append(bytes, count), as std::string does.
template <class Sink>
class Encoder {
 public:
  explicit Encoder(Sink& sink) : sink_(&sink) {}

  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (Number<Value>) {
      sink_->append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (!kIsList<Value>) {
      fields(*this, const_cast<Value&>(value));  // which only reads it, for an encoder
    } else {
      put(std::uint64_t{value.size()});
      if constexpr (Number<typename Value::value_type>) {
        sink_->append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
      } else {
        for (const auto& item : value) put(item);
      }
    }
  }

  Sink* sink_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  template <class Value>
  Value next() {
    Value value{};
    get(value);
    return value;
  }

 private:
  template <class Value>
  void get(Value& value) {
    if constexpr (Number<Value>) {
      take(&value, sizeof value);
    } else if constexpr (!kIsList<Value>) {
      fields(*this, value);
    } else if constexpr (Number<typename Value::value_type>) {
      value.resize(length(sizeof value[0]));
      take(value.data(), value.size() * sizeof value[0]);
    } else {
      value.clear();
      for (std::size_t left = length(1); left > 0; --left) get(value.emplace_back());
    }
  }

  std::size_t length(std::size_t item_bytes) {
    const auto count = next<std::uint64_t>();
    require(count <= rest_.size() / item_bytes);
    return count;
  }

  void take(void* place, std::size_t count) {
    require(count <= rest_.size());
    if (count > 0) std::memcpy(place, rest_.data(), count);
    rest_.remove_prefix(count);
  }

  static void require(bool enough) {
    if (!enough) throw SystemError("saved work ends too early", "Start the run anew");
  }

  std::string_view rest_;
};

template <class... Values>
std::string encode(const Values&... values) {
  std::string bytes;
  Encoder<std::string>{bytes}(values...);
  return bytes;
}

}  // namespace shoal
