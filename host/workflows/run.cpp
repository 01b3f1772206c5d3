// `run`, and `certify`, which chooses the settings of one.
#include <fmt/core.h>

#include <utility>

#include "analysis/one_model_claims.hpp"
#include "io/facts.hpp"
#include "io/repeat_command.hpp"
#include "io/run_folder.hpp"
#include "io/summary/summary.hpp"
#include "plan/external.hpp"
#include "plan/gradient_check.hpp"
#include "plan/model_plan.hpp"
#include "workflows/job.hpp"
#include "workflows/run_plan.hpp"
#include "workflows/workflows.hpp"

namespace shoal::workflows {
namespace {

// With the call's job, if it writes a folder, and otherwise with null.
FinishedRun as_job(const Call& call, const Request& request, Device& device,
                   const std::function<FinishedRun(Job*)>& work) {
  if (!call.writes(request.settings)) return work(nullptr);
  Texts facts = facts_of(request.values);
  if (call.command == "certify") facts["--budget"] = fmt::format("{}", request.settings.budget);
  Job job(call, request, facts, device);
  FinishedRun finished;
  job.carry_out([&] { finished = work(&job); });
  return finished;
}

template <class Work>
auto abandonable(Job* job, const Work& work) {
  return job == nullptr ? work() : job->abandonable(work);
}

FinishedRun announce_and_run(const Call& call, const Request& request, Plan plan,
                             const Device& device, Job* job) {
  require_room(plan, device);
  call.say(describe_plan(plan, device));
  call.warn(texts_of(plan.findings));
  Result result = abandonable(job, [&] {
    return call.watch(request.settings, Stage::kRun, static_cast<double>(plan.chains),
                      [&](const Progress& progress) { return shoal::run(plan, device, progress); });
  });
  call.say(describe_result(plan, result));
  return {.plan = std::move(plan),
          .result = std::move(result),
          .inputs = inputs_of(call.config_path(), request.values, call.folder)};
}

void conclude(const Call& call, FinishedRun& finished, const Job* job) {
  if (job != nullptr) {
    const std::filesystem::path& folder = finished.folder = job->folder();
    const Provenance provenance = finished.provenance(folder);
    replace_run(finished.plan, finished.result, folder, provenance, finished.inputs);
    if (!provenance.configuration.empty()) {
      call.say(fmt::format("\n`{} run {}` repeats the run. That file is:\n\n{}\n",
                           shell_word(program_name(call.custom)),
                           shell_path(folder / kConfigurationFile), provenance.configuration));
    }
    call.say(fmt::format(
        "Wrote report.html, curves.csv, result.json, densities.npz and samples.npy to {}\n",
        folder.string()));
  }
  for (const auto& [kind, text] : finished.result.findings) {
    if (kind == kRefuted || kind == kDiverged) call.say(text, Topic::kFault);
  }
}

// An option that is not given leaves its choice to the search.
search::Request search_request(const Request& request) {
  const Settings& settings = request.settings;
  const auto given = [&](std::string_view name) { return request.values.contains(name); };
  search::Request search{.settings = settings, .scale_is_given = given("scale")};
  if (given("warm-start") || given("no-warm-start")) search.warm_start = settings.warm.wanted;
  if (given("prior-fraction")) search.prior_fraction = settings.preparation.prior_fraction;
  return search;
}

// The run that certifies is made from the very options that are written down.
Request chosen_run(const Call& call, const Request& given, const Settings& chosen) {
  Values values = values_with_role(chosen, Role::kChosen);
  values.merge(Values(given.values));
  for (const char* name : {"no-warm-start", "budget", "method", "all-chains"}) values.erase(name);
  if (chosen.hold_out) {
    for (const auto name : find_option("hold-out")->instead_of) values.erase(std::string(name));
  }
  return make_request(Command::kRun, {}, values, call.custom, call.folder);
}

bool guessed_a_quantity(const Settings& asked, const ModelDescriptor& model) {
  return !asked.model && !asked.task && !asked.tolerance && !model.is_custom() &&
         model.least_squares;
}

// One that will be refused is so refused before the search.
void try_external_model(const Settings& settings, const InputRows& rows) {
  if (external_of(settings) != nullptr) static_cast<void>(make_plan(settings, rows));
}

BlindGuess guess_beside(const FinishedRun& finished) {
  const auto& card = finished.result.card;
  return card ? card->guess : blind_guess(finished.plan);
}

// A resumed search keeps the plan of the device that began it.
search::Machine machine_of(const Settings& settings, const Device& device, Job* job) {
  return {job != nullptr ? job->first_multiprocessors() : device.backend->info().multiprocessors,
          external_of(settings) != nullptr};
}

}  // namespace

FinishedRun run(const Call& given) {
  const Call call = with_saved_inputs(given, given.request().settings);
  const Request request = call.request();
  Plan plan = make_plan(request.settings, call.read_rows(request.settings));
  Device device = call.open_device(request.settings.device);
  return as_job(call, request, device, [&](Job* job) {
    if (job != nullptr) job->require_same(facts_of(plan, request.values));
    FinishedRun finished = announce_and_run(call, request, std::move(plan), device, job);
    const std::string command =
        repeat_command({program_name(call.custom), call.config_path(), call.options, request.values,
                        finished.result.device.kind});
    finished.provenance = [command](const std::filesystem::path& /*folder*/) {
      return Provenance{command};
    };
    conclude(call, finished, job);
    return finished;
  });
}

FinishedRun certify(const Call& given) {
  const Call call = with_saved_inputs(given, given.request().settings);
  const Request request = call.request();
  search::Request wanted = search_request(request);
  search::require_valid(wanted);
  const InputRows rows = call.read_rows(request.settings);
  try_external_model(request.settings, rows);
  Device device = call.open_device(request.settings.device);
  return as_job(call, request, device, [&](Job* job) {
    wanted.machine = machine_of(request.settings, device, job);
    const search::Outcome found = abandonable(job, [&] {
      return call.watch(request.settings, Stage::kSearch, 1, [&](const Progress& progress) {
        return search::choose_settings(wanted, rows.table, progress, device.journal,
                                       device.reference ? device.backend.get() : nullptr);
      });
    });
    call.say(describe_search(found, wanted));
    Values values;
    std::optional<double> of_ledger;
    const auto run_chosen = [&](const Settings& settings, const std::vector<float>& trained) {
      const Request chosen = chosen_run(call, request, settings);
      values = chosen.values;
      Plan plan = abandonable(job, [&] { return make_plan(chosen.settings, rows); });
      if (plan.warm) plan.warm->trained = trained;
      if (guessed_a_quantity(request.settings, plan.model()))
        note_possible_codes(rows.table, plan.findings);
      if (job != nullptr && !of_ledger) job->require_same(facts_of(plan, values));
      return announce_and_run(call, chosen, std::move(plan), device, job);
    };
    FinishedRun finished;
    if (found.ledger && found.ledger->settings) {
      finished = run_chosen(*found.ledger->settings, {});
      of_ledger = finished.result.at_best("certificate");
    }
    if (const auto& hold_out = found.hold_out;
        hold_out && hold_out->test.bound <= of_ledger.value_or(1)) {
      if (of_ledger)
        call.say("\nThe hold-out's bound is lower, so its model takes that one's place.\n\n");
      finished = run_chosen(hold_out->settings, hold_out->weights);
    }
    const BlindGuess guess = guess_beside(finished);
    call.say(describe_comparison(found, finished.plan, finished.result, guess, of_ledger));
    finished.provenance = [program = program_name(call.custom), values,
                           kind = finished.result.device.kind,
                           search = search_json(found, wanted, guess, of_ledger)](
                              const std::filesystem::path& folder) {
      return configured_provenance(program, values, kind, folder, search);
    };
    conclude(call, finished, job);
    return finished;
  });
}

bool check_gradient(const Call& call) {
  const Settings settings = call.request().settings;
  const Plan plan = make_plan(settings, call.read_rows(settings));
  if (!plan.model().is_custom() || plan.problem.external() != nullptr) {
    throw InputError("check-gradient is for this program's own model", "Leave --model out");
  }
  const GradientCheck check = shoal::check_gradient(plan);
  call.say(check.fault ? fmt::format("FAILED: {}.\n", *check.fault)
                       : fmt::format("ok: {} derivatives agree with finite differences.\n",
                                     check.compared));
  return !check.fault;
}

}  // namespace shoal::workflows
