// What the two searches share: the request, the devices, and the account of what was spent.
#pragma once

#include <memory>
#include <mutex>

#include "plan/plan.hpp"
#include "search/search.hpp"

namespace shoal::search {

class Context {
 public:
  Context(const Request& asked, const RawTable& rows, Progress progress, Journal* kept,
          const Backend* cards);

  // `sharers` run at once.
  [[nodiscard]] std::unique_ptr<Backend> cpu_backend(std::size_t sharers = 1) const;

  // For work that is priced as the host's wherever it runs.
  void charge_host(double seconds) { meter.charge(seconds * request->machine.host_price()); }
  Engine metered(const Backend& backend);

  // The plan's warm start, as its run would train it.
  std::vector<float> train_centre(const Plan& plan);

  [[nodiscard]] Progress progress();

  const Request* request;
  const RawTable* table;
  Journal* journal;
  const Backend* gpus;
  Settings base;
  double budget;
  Meter meter;
  double expected;  // what will be spent by the end of the search

 private:
  Progress progress_;
  std::mutex mutex_;
};

// These set their own parts of the settings on `base`.
HoldOut search_hold_out(Context& context, const Settings& base);
// It gives up early if its forecast is far above the rival's bound.
Ledger search_ledger(Context& context, Settings base, std::optional<double> rival);

}  // namespace shoal::search
