#include "io/own_files.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <regex>
#include <string>

namespace shoal {
namespace {

struct Signature {
  std::string_view name;
  std::string_view start;
  std::string_view later;
};

// NumPy ends an array's header with "), }".
constexpr std::string_view kEndOfOwnNpyHeader = ")} ";
constexpr std::string_view kJsonStart = "{\n  \"format_version\": ";
constexpr std::string_view kJsonCommit = "\n  \"commit\": \"";

// When a file's beginning changes, its old line stays for the folders that users have.
constexpr std::array kSignatures{
    Signature{"curves.csv", "t,grad_sq,grad_sq_se,weight_sq,weight_sq_se,"},
    Signature{"samples.npy", "\x93NUMPY", kEndOfOwnNpyHeader},
    Signature{"densities.npz", "PK", kEndOfOwnNpyHeader},
    Signature{"result.json", kJsonStart, kJsonCommit},
    Signature{"report.html", "<!DOCTYPE html>", "<title>shoal report</title>"},
    Signature{"run.toml", "format_version = "},
    Signature{"checkpoint.shoal", "SHOALCKP"},
    Signature{".lock", "process ", " on "},
    Signature{"sweep.csv", "run,", ",problem,certified_rows,"},
    Signature{"sweep.json", kJsonStart, kJsonCommit},
    Signature{"flow.csv", "t,kl,kl_rate,expansion,bregman,"},
    Signature{"flow.npz", "PK", kEndOfOwnNpyHeader},
    Signature{"flow.json", kJsonStart, kJsonCommit},
    Signature{kPredictionsFile, "prediction,vote,vote_share\n"},
    Signature{kPredictionsFile, "prediction,mean,std\n"}};

std::string beginning_of(const std::filesystem::path& file, std::size_t bytes) {
  std::string text(bytes, '\0');
  std::ifstream stream(file, std::ios::binary);
  text.resize(static_cast<std::size_t>(stream.read(text.data(), std::ssize(text)).gcount()));
  return text;
}

}  // namespace

bool is_own_name(std::string_view name) {
  return name != kPredictionsFile && std::ranges::count(kSignatures, name, &Signature::name) > 0;
}

bool is_own_file(const std::filesystem::path& file, std::string_view kind,
                 std::string_view header) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file, ignored))) {
    return false;
  }
  if (!header.empty() && beginning_of(file, header.size()) == header) return true;
  // Probabilities may follow, but no column that a user has added.
  static const std::regex with_probabilities(R"(prediction,vote,vote_share(,p_[^,\n]*)+\n)");
  if (kind == kPredictionsFile && std::regex_search(beginning_of(file, 4096), with_probabilities,
                                                    std::regex_constants::match_continuous))
    return true;
  // Of an array only the header, since its numbers may spell anything.
  std::string text = beginning_of(file, 1024);
  if (const auto array = text.find("{'descr'"); array != std::string::npos) {
    text.resize(std::min(text.find('\n', array), text.size()));
    text += ' ';
  }
  return std::ranges::any_of(kSignatures, [&](const Signature& own) {
    return own.name == kind && text.starts_with(own.start) &&
           text.find(own.later) != std::string::npos;
  });
}

}  // namespace shoal
