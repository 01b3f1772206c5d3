// What a call tells its caller while it works.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace shoal {
inline namespace v1 {

// A flow tabulates its step before it runs.
enum class Stage : std::uint8_t { kSearch, kRun, kTabulate };

// Gets the share of a stage that is done, from one thread at a time. Returning false cancels the
// call, which then throws Interrupted. What the callback throws, the call throws. After either, it
// is not called again.
using OnProgress = std::function<bool(Stage stage, double share)>;

enum class Topic : std::uint8_t {
  kSummary,  // whole lines, which the command prints on standard output
  kWarning,  // a sentence about the input or the machine
  kFault,    // a sentence about a result: chains diverged, or rows refute it
};

using OnMessage = std::function<void(Topic topic, const std::string& text)>;

}  // namespace v1
}  // namespace shoal
