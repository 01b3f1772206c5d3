#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/contents.hpp"
#include "data/text.hpp"
#include "plan/external.hpp"
#include "shoal/program.hpp"

namespace shoal {

Options& Options::set(const std::string& name, const std::string& value) {
  std::string key = name;
  std::ranges::replace(key, '_', '-');
  return Contents::change(*this,
                          [&](Contents& all) { all.call.options[key] = {"--" + key, value}; });
}

Options& Options::set_file(const std::filesystem::path& file) {
  return Contents::change(*this, [&](Contents& all) { all.file = file.string(); });
}

Options& Options::set_table(std::span<const double> cells, std::size_t columns) {
  if (cells.empty() || columns == 0 || cells.size() % columns != 0) {
    throw InputError(fmt::format("the table has {} cells in rows of {}", cells.size(), columns),
                     "Give whole rows, each with its features and its target");
  }
  DataTable table(columns, {.cells = DataColumn::Numbers(cells.size() / columns)});
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::get<DataColumn::Numbers>(table[i % columns].cells)[i / columns] = cells[i];
  }
  return set_table(std::move(table));
}

Options& Options::set_table(DataTable table) {
  return Contents::change(*this, [&](Contents& all) {
    all.call.table = std::make_shared<const MemoryTable>(std::move(table));
  });
}

Options& Options::set_sparse_table(SparseTable table) {
  return Contents::change(*this, [&](Contents& all) {
    all.call.table = std::make_shared<const MemoryTable>(std::move(table));
  });
}

Options& Options::set_model(const std::shared_ptr<const ExternalModel>& model) {
  struct Held {
    CustomModel custom;
    std::shared_ptr<const ExternalModel> model;
  };
  const auto held = std::make_shared<const Held>(Held{as_custom_model(*model), model});
  return Contents::change(*this, [&](Contents& all) {
    all.call.custom = &held->custom;
    all.model = held;
  });
}

Options& Options::set_on_message(OnMessage on_message) {
  return Contents::change(*this,
                          [&](Contents& all) { all.call.on_message = std::move(on_message); });
}

Call call_of(const Options& options, const std::string& command) {
  auto [call, file, model] = Options::Contents::of(options);
  call.command = command;
  const std::vector<program::OptionHelp> known = program::options_for(command);
  for (const auto& entry : call.options) {
    const std::string& name = entry.first;
    if (std::ranges::count(known, name, &program::OptionHelp::name) > 0) continue;
    const bool misspelt = command == "run" && !name.starts_with('-') &&
                          find_option(name, Command::kCertify) == nullptr;
    throw InputError(
        fmt::format("shoal::{} does not take {}", command, in_quotes(name)),
        misspelt ? advice_for_unknown(name)
                 : fmt::format("Give it a name from `shoal {} --help`, without the dashes in front",
                               command));
  }
  // The saved command then reads the table from a pipe, and never runs on other rows unnoticed.
  if (call.table &&
      !call.options.emplace("data", Value{"--data", std::string(kStandardInput)}).second) {
    throw InputError("--data and a table in memory conflict", "Give only one of them");
  }
  if (file) call.config.emplace(*file);
  return call;
}

}  // namespace shoal
