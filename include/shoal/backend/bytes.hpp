// Checkpoints, snapshots and messages between ranks, in cereal's binary form. Numbers are
// little-endian, and a list or a text follows its length.
#pragma once

#include <bit>
#include <boost/interprocess/streams/bufferstream.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>

#include "shoal/backend/tally.hpp"
#include "shoal/errors.hpp"

// It has more parts than the vector that it derives from.
CEREAL_SPECIALIZE_FOR_ALL_ARCHIVES(shoal::Tally, cereal::specialization::non_member_serialize)

// A table that is shared only to spare copies is written in its pointer's place.
namespace cereal {

template <class Archive, class Shared>
void save(Archive& archive, const std::shared_ptr<const Shared>& shared) {
  archive(*shared);
}

template <class Archive, class Shared>
void load(Archive& archive, std::shared_ptr<const Shared>& shared) {
  const auto loaded = std::make_shared<Shared>();
  archive(*loaded);
  shared = loaded;
}

}  // namespace cereal

namespace shoal {

static_assert(std::endian::native == std::endian::little);

template <class... Values>
std::string encode(const Values&... values) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(values...);
  return std::move(bytes).str();
}

// Reads on through the bytes, which must outlive it.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    boost::interprocess::ibufferstream bytes(rest_.data(), rest_.size());
    try {
      cereal::BinaryInputArchive{bytes}(values...);
    } catch (const cereal::Exception&) {
      throw SystemError("saved work ends too early", "Start the run anew");
    }
    rest_.remove_prefix(static_cast<std::size_t>(bytes.tellg()));
  }

  template <class Value>
  Value next() {
    Value value{};
    (*this)(value);
    return value;
  }

 private:
  std::string_view rest_;
};

}  // namespace shoal
