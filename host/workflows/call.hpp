// One call of a workflow: what it was given, and whom it tells of its work.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/config_file.hpp"
#include "engine/device.hpp"
#include "engine/simulate.hpp"
#include "plan/plan.hpp"
#include "shoal/data_table.hpp"
#include "shoal/errors.hpp"
#include "shoal/progress.hpp"

namespace shoal {

struct Call {
  std::string command;
  std::optional<ConfigFile> config;
  Values options;
  std::shared_ptr<const MemoryTable> table;  // in place of the file that `data` names
  const CustomModel* custom = nullptr;
  bool writes_without_out = false;  // to a new folder
  // Of resumed work: where its checkpoint is, and the folder from which its paths start.
  std::optional<std::filesystem::path> resumed_from;
  std::filesystem::path folder;

  // Each may be empty.
  std::function<Device(const DeviceSettings&)> open_ranks;
  OnMessage on_message;
  OnProgress on_progress;
  std::function<bool()> wants_to_stop;

  [[nodiscard]] std::optional<std::string> config_path() const;
  [[nodiscard]] Request request() const;
  [[nodiscard]] InputRows read_rows(const Settings& settings) const;
  [[nodiscard]] Device open_device(const DeviceSettings& settings) const;
  [[nodiscard]] bool writes(const Settings& settings) const {
    return writes_without_out || settings.out;
  }

  void say(const std::string& text, Topic topic = Topic::kSummary) const;
  void warn(const std::vector<std::string>& warnings) const;
  // Returns whether to go on.
  [[nodiscard]] bool report(const Settings& settings, Stage stage, double share) const;

  // Calls work(progress), whose progress counts up to `whole`.
  template <class Work>
  auto watch(const Settings& settings, Stage stage, double whole, const Work& work) const {
    double share = 0;
    const Progress progress = [&](double done) {
      return report(settings, stage, share = std::clamp(done / whole, share, 1.0));
    };
    if (!progress(0)) throw Interrupted();
    auto product = work(progress);
    if (!progress(whole)) throw Interrupted();
    return product;
  }
};

}  // namespace shoal
