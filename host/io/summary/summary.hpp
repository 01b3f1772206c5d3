// What the commands tell a person about a run.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "analysis/curves.hpp"
#include "analysis/result.hpp"
#include "data/dataset.hpp"
#include "engine/device.hpp"
#include "flow/flow.hpp"
#include "io/saved_run.hpp"
#include "io/sweep_results.hpp"
#include "plan/plan.hpp"
#include "search/search.hpp"

namespace shoal {

// The data, the model and the step.
std::string describe_problem(const Plan& plan);
std::string describe_plan(const Plan& plan, const Device& device);

// A short table over time, and the guarantee in a sentence.
std::string describe_result(const Plan& plan, const Result& result);

std::string describe_guarantee(const Plan& plan, const Result& result);
// Those that no headline gives. Empty if there are none.
std::string describe_findings(std::span<const Finding> findings, std::string_view title);

// Which predictor certificate_kept covers, and what it says of it unless rows refute that.
std::string describe_predictor(const SavedRun& run, std::span<const Finding> of_new_rows);

// Tells a person how a file was read and encoded.

// Indented lines: the columns that were encoded, filled in, compressed or found constant, and the
// rows of each class.
std::string describe_reading(const Dataset& data);

// Indented lines: the cells that were missing, or had a word with no category.
std::string describe_gaps(const Encoding& encoding, std::span<const Gaps> gaps);

// The risks and the certificate over time, in plain ASCII.

// Ends in a blank line, and is empty where fewer than two times have anything to show. `best` is
// the index of the time to mark, if the run has a certificate below 1 there.
std::string terminal_plot(const Curves& curves, std::size_t best);

// What `shoal certify` tells of its search.

std::string describe_search(const search::Outcome& outcome, const search::Request& request);

// Both methods beside a blind guess. `of_ledger` is its certificate, if it was run.
std::string describe_comparison(const search::Outcome& outcome, const Plan& plan,
                                const Result& result, const BlindGuess& guess,
                                std::optional<double> of_ledger);

// The `search` of result.json.
std::string search_json(const search::Outcome& outcome, const search::Request& request,
                        const BlindGuess& guess, std::optional<double> of_ledger);

// What `shoal sweep` tells a person. The table grows by a row as each run finishes.

// How delta is shared, and the table's headings.
std::string describe_grid(const SweepResults& results);

std::string describe_swept_run(const SweepResults& results, const SweptRun& run);

// The best run and its guarantee.
std::string describe_sweep(const SweepResults& results);

// What `shoal flow` tells a person.

std::string describe_flow_plan(const flow::FlowPlan& plan);

// The grid, a short table over time, and what became of each theorem.
std::string describe_flow(const flow::FlowResult& result);

}  // namespace shoal
