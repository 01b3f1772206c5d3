// An option's value as the user wrote it, on the command line or in a configuration file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

// Each reading throws InputError, naming the origin, if the value is not of that form.
struct Value {
  std::string origin;  // "--eta", or "run.toml, line 3: eta"
  std::string written;
  std::optional<std::vector<std::string>> array;  // in place of `written`
  std::filesystem::path folder;  // from which a relative path starts, if not from the working one

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number(std::string_view wanted = "a finite number") const;
  // Also in the form 1e6.
  [[nodiscard]] std::uint64_t count(std::string_view wanted = "a whole number, 0 or more") const;
  // A positive count, or kAllRows for the given word.
  [[nodiscard]] std::uint64_t rows_or(std::string_view word_for_all) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::size_t one_of(std::span<const std::string_view> names) const;
  [[nodiscard]] std::string path() const;
  // Standard input, a pipe or a device, which can be read only once.
  [[nodiscard]] bool names_stream() const;
  // An array's entries, or the parts between commas.
  [[nodiscard]] std::vector<Value> items() const;
  [[nodiscard]] std::vector<std::string> texts() const;
};

// By option name, without the dashes in front.
using Values = std::map<std::string, Value, std::less<>>;

}  // namespace shoal
