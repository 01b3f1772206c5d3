// What a saved run guarantees, in the words of the terminal's summary.
#pragma once

#include <optional>
#include <string>

#include "io/saved_result.hpp"

namespace shoal {

struct Verdict {
  std::optional<double> certificate;  // only one that was earned, is below 1 and stands
  std::string sentence;
  std::string figure;      // the certificate as the sentence gives it
  std::string caveat;      // why conditional bounds are all that there is, or not even those
  std::string divergence;  // empty if no chain diverged
  bool is_error_rate = false;
  bool refuted = false;
};

// `between` is as for headline().
Verdict verdict_of(const SavedResult& result, char between = ' ');

}  // namespace shoal
