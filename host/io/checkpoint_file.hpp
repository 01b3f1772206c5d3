// checkpoint.shoal, in format 2. Numbers are little-endian. A text or list follows its uint64
// length, and a table is a list of pairs of texts. The file has "SHOALCKP", a uint32 version, the
// five tables of `Checkpoint`, and the XXH3-128 digest of all that in 32 hexadecimal digits.
//
// The call's keys are program, command, folder, config, config text, build, executable, arithmetic,
// taken from and, after 0.1.0, counts. The notes have digests of piped rows, of a custom model and
// of a sweep's finished runs.
//
// An entry's key is a versioned digest of its problem, with the range of chains. It has the block
// size and the number of merged chains (uint64), their tally, and their kept weights (a float32
// list), followed in that list by each chain's nine values where a run needs those. A list of
// blocks that finished out of turn follows (place, tally, weights), and then one of unfinished
// blocks (place, snapshot, weights). A snapshot begins with its layout's name and version. A tally
// lists, for each time, nine sums and nine sums of squares (float64), four counts (uint64) and the
// first diverged step (uint32). Lists of the histograms' counts and the moments' sums follow.
//
// Entries of format 1 get new keys when they are resumed. Their finished chains lack their own
// values, so log_evidence and ramp_waste then come from side chains or stay empty.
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
