#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/contents.hpp"
#include "io/npy.hpp"

namespace shoal {

Options& Options::set(const std::string& name, const std::string& value) {
  std::string key = name;
  std::ranges::replace(key, '_', '-');
  Contents contents = Contents::of(*this);
  contents.values[key] = {"--" + key, value};
  contents_ = std::make_shared<const Contents>(std::move(contents));
  return *this;
}

Options& Options::set_file(const std::filesystem::path& file) {
  Contents contents = Contents::of(*this);
  contents.file = file.string();
  contents_ = std::make_shared<const Contents>(std::move(contents));
  return *this;
}

Options& Options::set_table(std::span<const double> cells, std::size_t columns) {
  if (cells.empty() || columns < 2 || cells.size() % columns != 0) {
    throw InputError(fmt::format("the table has {} cells in rows of {}", cells.size(), columns),
                     "Give whole rows, each with its features and its target");
  }
  std::string bytes = npy_header({cells.size() / columns, columns}, "<f8");
  bytes.append(reinterpret_cast<const char*>(cells.data()), cells.size_bytes());
  Contents contents = Contents::of(*this);
  contents.table = std::make_shared<const std::string>(std::move(bytes));
  contents_ = std::make_shared<const Contents>(std::move(contents));
  return *this;
}

}  // namespace shoal
