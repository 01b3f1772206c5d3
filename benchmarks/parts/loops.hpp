// The seam between the benchmarks and their code for each instruction set.
#pragma once

#include <cstdint>

namespace shoal::cpu {

// Each does its kind of work for so many rounds, and returns how many values it made.
struct Loops {
  using Loop = std::uint64_t (*)(std::uint32_t rounds);

  const char* name;  // its Target's
  Loop normals;
};

}  // namespace shoal::cpu
