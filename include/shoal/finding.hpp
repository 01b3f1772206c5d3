// Something that a user should know beside the numbers.
#pragma once

#include <string>

namespace shoal {

struct Finding {
  std::string kind;  // one of those in docs/reference/findings.md, for programs
  std::string text;  // whole sentences, for people

  bool operator==(const Finding&) const = default;
};

}  // namespace shoal
