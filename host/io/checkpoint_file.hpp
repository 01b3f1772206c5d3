// checkpoint.shoal (docs/reference/formats.md).
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "engine/journal.hpp"

namespace shoal {

inline constexpr const char* kCheckpointFile = "checkpoint.shoal";

using Texts = std::map<std::string, std::string>;

// The options with which a search goes on as 0.1.0 began it.
inline constexpr std::array kSearchOfFormat1{std::pair{"algorithm", "mala,sgld"},
                                             std::pair{"all-chains", "true"}};

struct Checkpoint {
  Texts call;     // how the command was given, and by which build
  Texts options;  // of its command line
  Texts facts;    // that must still hold
  Texts notes;    // facts that showed later, and a sweep's finished runs
  Journal::Entries entries;
};

// Atomically. Throws SystemError.
void write_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& folder);

// Throws InputError if it is damaged, or of a later format.
Checkpoint read_checkpoint(const std::filesystem::path& folder);

}  // namespace shoal
