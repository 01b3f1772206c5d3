#include "search/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "config/validation.hpp"
#include "cpu/cpu_backend.hpp"
#include "engine/device.hpp"
#include "engine/warm_start.hpp"
#include "search/context.hpp"
#include "search/shapes.hpp"

namespace shoal::search {
namespace {

// A ledger pays only the logarithm of its share, among many nats. A hold-out's whole margin is a
// few nats, so it gets nearly all.
constexpr double kLedgerShareOfDelta = 0.02;

// The first that only chains can serve, or none.
std::string_view option_of_chains(const Request& request) {
  const Settings& settings = request.settings;
  if (request.warm_start == false) return "--no-warm-start";
  if (request.prior_fraction == 0.0) return "--prior-fraction 0";
  if (!settings.searched_algorithms.empty()) return "--algorithm";
  if (settings.keep.value_or(1) != 1) return "--keep";
  if (!settings.densities.marginals.empty()) return "--marginals";
  if (!settings.densities.pairs.empty()) return "--pairs";
  return settings.all_chains ? "--all-chains" : "";
}

Method method_of(const Request& request) {
  if (!option_of_chains(request).empty()) return Method::kLedger;
  // The two would be compared by their headlines, which do not weigh the classes alike.
  const Settings& settings = request.settings;
  return settings.method == Method::kAuto && settings.balanced ? Method::kHoldOut : settings.method;
}

}  // namespace

Context::Context(const Request& asked, const RawTable& rows, Progress progress, Journal* kept,
                 const Backend* cards)
    : request(&asked),
      table(&rows),
      journal(kept),
      gpus(cards),
      base(base_settings(asked, rows)),
      budget(asked.settings.budget * asked.machine.cores()),
      expected(budget),
      progress_(std::move(progress)) {}

std::unique_ptr<Backend> Context::cpu_backend(std::size_t sharers) const {
  const std::uint64_t threads = base.device.threads.value_or(cpu::available_threads());
  return open_device(
             {DeviceKind::kCpu, std::max<std::uint64_t>(threads / sharers, 1), base.device.simd})
      .backend;
}

Engine Context::metered(const Backend& backend) {
  return {backend, journal, [this](const Problem& problem, std::uint64_t chains) {
            charge_host(simulation_cost(problem, chains));
          }};
}

std::vector<float> Context::train_centre(const Plan& plan) {
  const auto cpu = cpu_backend();
  return shoal::train_centre(metered(gpus == nullptr ? *cpu : *gpus), plan,
                             plan.warm.value_or(WarmStart{}), progress(), cpu.get());
}

Progress Context::progress() {
  return [this](double /*chains*/) {
    const std::scoped_lock lock(mutex_);
    return !progress_ || progress_(std::min(1.0, meter.spent() / expected));
  };
}

Outcome choose_settings(const Request& request, const RawTable& table, const Progress& progress,
                        Journal* journal, const Backend* gpus) {
  require_valid(request);
  Context context(request, table, progress, journal, gpus);
  const Method method = method_of(request);
  Outcome outcome;
  Settings base = context.base;
  if (method == Method::kHoldOut) outcome.hold_out = search_hold_out(context, base);
  if (method == Method::kAuto) {
    base.delta_share = 1 - kLedgerShareOfDelta;
    try {
      outcome.hold_out = search_hold_out(context, base);
    } catch (const InputError&) {
      outcome.hold_out.reset();  // the ledger needs fewer prior rows, or else names the fault
    }
    base.delta_share = kLedgerShareOfDelta;
  }
  if (method != Method::kHoldOut) {
    const auto rival =
        outcome.hold_out ? std::optional(outcome.hold_out->test.bound) : std::nullopt;
    try {
      outcome.ledger = search_ledger(context, base, rival);
    } catch (const InputError&) {
      if (!rival) throw;
    }
  }
  outcome.seconds = context.meter.spent() / request.machine.cores();
  return outcome;
}

void require_valid(const Request& request) {
  validate(request.settings);
  for (const std::string& algorithm : request.settings.searched_algorithms) {
    if (algorithm == kMomentum || algorithm == kMala || algorithm == kMiniBatch) continue;
    throw InputError(fmt::format("certify does not search --algorithm {}", algorithm),
                     "Give underdamped, mala or sgld, or leave the choice to it");
  }
  const std::string_view option = option_of_chains(request);
  if (request.settings.method != Method::kHoldOut || option.empty()) return;
  throw InputError(fmt::format("{} does not go with --method hold-out, which trains one model on "
                               "the prior rows and runs no chains",
                               option),
                   "Give only one of them");
}

}  // namespace shoal::search
