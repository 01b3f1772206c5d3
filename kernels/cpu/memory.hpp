#pragma once

namespace shoal::cpu {

// The bytes that this process could still take: the machine's, within its container's limit and
// its own limit on address space.
double free_memory();

}  // namespace shoal::cpu
