// The rows of the schema: name, type and range, help with the default, commands, roles, and the
// options that it replaces. run.toml lists options in this order, and is known for shoal's own by
// that, so the rows that are here keep their order.
#include <fmt/format.h>

#include "config/field.hpp"
#include "data/components.hpp"
#include "data/filters.hpp"

namespace shoal {
namespace {

using namespace field;
using enum Role::Bit;
using Rows = std::vector<Option>;

constexpr auto kRun = Command::kRun;
constexpr auto kCertify = Command::kCertify;
constexpr auto kFlow = Command::kFlow;
constexpr auto kPredict = Command::kPredict;
constexpr auto kBench = Command::kBench;
constexpr unsigned kOfChains = kRun | kCertify;
constexpr unsigned kOfStep = kRun | kFlow;  // a search chooses the step
constexpr unsigned kOfAll = kRun | kCertify | kFlow;

std::string listed(const auto& names) {
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

Range fraction() {
  return {[](double x) { return x >= 0 && x < 1; }, "a fraction of at least 0 and below 1"};
}

Range seconds(double most) {
  return {[=](double x) { return x > 0 && x <= most; },
          fmt::format("a positive number of seconds, up to {:g}", most)};
}

Range time() {
  return {[](double x) { return x >= 0 && x <= kMaxTime; },
          fmt::format("a time from 0 to {:g}", kMaxTime)};
}

Range steps() { return whole(1, static_cast<std::uint64_t>(kMaxTime)); }

Field scale(Preparation& preparation) {
  const auto read = [&](const Value& value) {
    preparation.compress_tails = value.written == "robust";
    preparation.standardize = preparation.compress_tails || value.written == "standard";
    if (preparation.standardize || value.written == "none") return;
    preparation.divisor =
        value.number("standard, robust, none, or a number to divide the features by");
  };
  const auto saved = [&]() -> Json {
    if (preparation.standardize) return preparation.compress_tails ? "robust" : "standard";
    return preparation.divisor == 1 ? Json("none") : Json(preparation.divisor);
  };
  return within({"standard|robust|none|DIVISOR", read, saved}, positive());
}

Field header(std::optional<std::size_t>& line) {
  const auto read = [&](const Value& value) {
    line = value.written == "none" ? kNoHeader : value.count("a line's number, from 1, or none");
  };
  return {"LINE|none", read, [&] { return line == kNoHeader ? Json("none") : to_json(line); }};
}

// As many numbers as the form names.
Field constants(std::vector<double>& member, const std::string& form) {
  Field field = numbers(member, form);
  field.check = [&member, form](std::string_view name) {
    const auto in_range = [](double value) { return value >= 0 && value <= kLargestScale; };
    const bool complete = std::ssize(member) == std::ranges::count(form, ',') + 1;
    if (member.empty() || (complete && std::ranges::all_of(member, in_range))) return;
    throw InputError(fmt::format("--{} is {}", name, fmt::join(member, ",")),
                     fmt::format("Give it {}, each from 0 to {:g}", form, kLargestScale));
  };
  return field;
}

Axis axis_of(const Value& value, std::string_view name) {
  constexpr std::string_view kWanted =
      "weights' numbers from 1, or principal directions such as pc1";
  const bool is_direction = name.starts_with("pc");
  const std::uint64_t number =
      Value{value.origin, std::string(name.substr(is_direction ? 2 : 0))}.count(kWanted);
  if (number == 0 || number > UINT32_MAX) {
    throw InputError(fmt::format("{} names {}", value.origin, name),
                     fmt::format("Give it {}", kWanted));
  }
  return {static_cast<std::uint32_t>(number - 1), is_direction};
}

Field marginals(std::vector<Axis>& axes) {
  return {"AXIS,...",
          [&](const Value& value) {
            for (const std::string& name : value.texts()) axes.push_back(axis_of(value, name));
          },
          [&] {
            Json names = Json::array();
            for (const Axis axis : axes) names.push_back(option_name(axis));
            return names;
          }};
}

Field pairs(std::vector<std::array<Axis, 2>>& both) {
  const auto read = [&](const Value& value) {
    for (const std::string& pair : value.texts()) {
      const std::size_t colon = pair.find(':');
      if (colon == std::string::npos) {
        throw InputError(fmt::format("{} has an entry with no colon", value.origin),
                         "Give it pairs such as 1:2,pc1:pc2");
      }
      both.push_back(
          {axis_of(value, pair.substr(0, colon)), axis_of(value, pair.substr(colon + 1))});
    }
  };
  return {"A:B,...", read, [&] {
            Json names = Json::array();
            for (const auto& [a, b] : both) names.push_back(option_name(a) + ":" + option_name(b));
            return names;
          }};
}

// clang-format off
Rows data_rows(Settings& s) {
  ColumnChoice& columns = s.columns;
  Preparation& preparation = s.preparation;
  constexpr std::uint64_t kMostBins = 256;
  return {
    {"data", text(s.training.data, kPathForm),
     "Text table, .xlsx, ARFF, LIBSVM, NumPy or IDX, or - for standard input (default: an example)",
     kOfAll | kPredict, kReads, {}, {{kPredict, "The new rows, in any format of `run`"}}},
    {"labels", text(s.training.labels, kPathForm), "IDX or NumPy labels of those rows",
     kOfAll | kPredict, kReads | kOfFiles},
    {"sheet", text(s.training.sheet, "NAME|NUMBER"),
     "The sheet of a workbook, counted from 1 (default: the only one with a table)",
     kOfAll | kPredict, kReads | kOfFiles},
    {"test-data", text(s.test.data, kPathForm), "Test rows, in place of --test-fraction", kOfAll,
     kReads | kOfFiles, {"test-fraction", "order-by"}},
    {"test-labels", text(s.test.labels, kPathForm), "IDX or NumPy labels of the test rows", kOfAll,
     kReads | kOfFiles},
    {"target", text(columns.target, "NAME|NUMBER"),
     "Column to predict, counted from 1 (default: the last)", kOfAll, kReads},
    {"ignore", texts(columns.ignore, "COLUMN,..."), "Columns to leave out, by name or number",
     kOfAll, kReads},
    {"categorical", texts(columns.categorical, "COLUMN,..."),
     "Columns of categories that have numbers among them", kOfAll, kReads},
    {"plain-inputs", flag(columns.plain_inputs),
     "Give no missing number an input of its own, and every LIBSVM index one", kOfAll, kReads},
    {"use", texts(columns.use, "COLUMN,..."), "Inputs that would be left out as ids or dates",
     kOfAll, kReads},
    {"group", text(columns.group, "COLUMN|none"),
     "Rows that share this column's value are one independent draw (default: found, and copies "
     "too)", kOfAll, kReads},
    {"order-by", text(columns.order_by, "COLUMN|row"),
     "The test rows are the latest by this column, or the file's last (default: at random)", kOfAll,
     kReads},
    {"carry", texts(columns.carry, "COLUMN,..."), "Columns to copy to the predictions, such as ids",
     kPredict},
    {"header", header(columns.dialect.header),
     "The line that names the columns (default: by the content)", kOfAll | kPredict,
     kReads | kOfFiles},
    {"separator", choice<Separator>(columns.dialect.separator, kSeparatorNames, "NAME"),
     listed(kSeparatorNames) + " (default: by the content)", kOfAll | kPredict, kReads | kOfFiles},
    {"decimal", choice<DecimalMark>(columns.dialect.decimal, kDecimalMarkNames),
     "The decimal mark (default: by the content)", kOfAll | kPredict, kReads | kOfFiles},
    {"encoding", text(columns.dialect.encoding, "NAME"),
     "That of a text without a byte-order mark, such as windows-1252 (default: UTF-8)",
     kOfAll | kPredict, kReads | kOfFiles, {},
     {{kPredict, "That of a text without a byte-order mark (default: the training file's)"}}},
    {"spellings", choice<Spellings>(columns.spellings, kSpellingsNames),
     "Whether Aa and aa, or 3.1 and 3.10, are one label or category (default: asked if in doubt)",
     kOfAll, kReads},
    {"positive", texts(s.positive, "LABEL,..."), "Classify these labels against the rest", kOfAll},
    {"scale", scale(preparation),
     "Standardize by the prior rows (default), also compress heavy tails, or divide by a number",
     kOfAll, kChosen, {},
     {{kCertify, "As for `run` (default: robust, and for IDX images 255 with --center)"}}},
    {"center", flag(preparation.center),
     "Subtract the prior rows' means from features that are not standardized", kOfAll, kChosen},
    {"bins", count(preparation.bins, "N", whole(0, kMostBins)),
     "Add a piecewise-linear code of each number, over N quantile bins of the prior rows (0)",
     kOfChains, kChosen, {}, {{kCertify, "Try only this many bins for each number, or 0 for none"}}},
    {"filters", texts(preparation.filters, "NAME,..."),
     "Fixed maps for grey images, in place of --scale: " + listed(kFilterNames) +
     ", or the first and one other", kOfChains},
    {"components", count(preparation.components, "N", whole(1, kMostComponents)),
     "Use so many principal components of the prior rows as the inputs", kOfAll},
    {"whiten", number(preparation.whiten, "P", {[](double x) { return x >= 0 && x <= 1; }, "a "
     "power from 0 to 1"}),
     "Divide each component by this power of its deviation (0)", kOfAll},
    {"prior-fraction", number(preparation.prior_fraction, "F", fraction()),
     fmt::format("Share of rows for the scaling and the warm start, not certified ({})",
     preparation.prior_fraction), kOfAll, kChosen, {},
     {{kCertify, "Try only this share of prior rows"}}},
    {"test-fraction", number(preparation.test_fraction, "F", fraction()),
     fmt::format("Share of rows held out to report test_risk ({})", kDefaultTestFraction), kOfAll}};
}

Rows experiment_rows(Settings& s) {
  return {
    {"synthetic", choice<SyntheticLaw>(s.synthetic, kSyntheticNames, "NAME"),
     "Draw the rows from " + listed(kSyntheticNames), kOfAll, kOfFiles, {"data", "target"}},
    {"features", count(s.features, "N", whole(1, kMaxWordsPerStep - 1)),
     "Features of that law (10, and 1 for double-well)", kOfAll},
    {"rows", count(s.preparation.rows, "N", whole(1, kMaxMatrixValues)),
     "Use a random subset of the rows, or draw so many (1000)", kOfAll},
    {"label-noise",
     number(s.preparation.label_noise, "P", {[](double x) { return x >= 0 && x <= 1; }, "a "
     "probability from 0 to 1"}),
     "Give each row, test rows too, another class with this probability", kOfAll}};
}

Rows model_rows(Settings& s) {
  constexpr double kLargestLossBound =
      1000;  // a larger one would drown small losses in its rounding
  std::vector<std::string_view> names;
  for (const ModelDescriptor& model : Models::kDescriptors) names.push_back(model.name);
  if (s.custom != nullptr) names.push_back(s.custom->descriptor.name);
  return {
    {"task", choice<Task>(s.task, kTaskNames),
     "What the target is (default: by its values)", kOfAll},
    {"model", name(s.model, names, "NAME"), listed(names) + " (default: by the target)", kOfAll,
     kChosen, {}, {{kFlow, "linear, logistic or double-well (default: by the target)"}}},
    {"hidden",
     within(counts(s.hidden, "N,..."), {[](double x) { return x > 0; }, "widths of 1 or more"}),
     "Widths of an mlp's hidden layers (32)", kOfChains, kChosen, {},
     {{kCertify, "Try only a network with hidden layers of these widths"}}},
    {"activation", choice<Activation>(s.activation, kActivationNames),
     "Activation of those layers (relu)", kOfChains},
    {"no-bias", negated(s.preparation.bias), "Fit no intercept, in any layer", kOfAll},
    {"loss-cap", number(s.loss_cap, "C"),
     fmt::format("A regression's risk is min(loss, C) / C ({})", kDefaultLossCap), kOfChains},
    {"tolerance", number(s.tolerance, "E"),
     "A regression's risk is the share of rows that are off by more than E, in the target's units",
     kOfChains, 0, {"loss-cap"}},
    {"balanced", flag(s.balanced), "Weigh the classes alike in training, which serves rare ones",
     kOfChains},
    {"loss-bound", number(s.loss_bound, "C", positive(kLargestLossBound)),
     fmt::format("Train on the bounded loss C (1 - exp(-loss / C)), with C at most {}",
     kLargestLossBound), kOfStep, kChosen}};
}

Rows algorithm_rows(Settings& s) {
  constexpr std::uint64_t kMostLedgerBatches = 1024;
  StepSettings& step = s.step;
  std::vector<std::string_view> names;
  std::vector<std::string_view> titles;
  for (const AlgorithmDescriptor& algorithm : Algorithms::kDescriptors) {
    if (&algorithm != Algorithms::find(algorithm.name)) continue;
    names.push_back(algorithm.name);
    titles.push_back(algorithm.title);
  }
  return {
    {"algorithm", name(step.algorithm, names),
     fmt::format("{} ({})", listed(titles), step.algorithm), kOfStep, kChosen, {},
     {{kFlow, "SGLD or plain SGD (sgld)", "sgld|sgd"}}},
    {"algorithm", texts(s.searched_algorithms, "NAME,..."),
     "Try only some of these: underdamped, mala or sgld (default: underdamped,sgld)", kCertify},
    {"optimizer", choice<Optimizer>(step.optimizer, kOptimizerNames),
     "How sgld and sgd make their drift from the gradients (plain)", kRun},
    {"momentum", number(step.momentum, "X", {[](double x) { return x >= 0 && x <= 0.9999; }, "a "
     "share from 0 to 0.9999"}),
     fmt::format("Share of that optimizer's average gradient that each step keeps ({})",
     kDefaultMomentum), kRun},
    {"endpoint-noise", number(step.endpoint_noise, "S"),
     "Add noise of this deviation to sgd's weights, which earns a certificate", kRun},
    {"noise", choice<NoiseKind>(step.noise, kNoiseNames), "Law of sgld's noise (gaussian)",
     kOfStep},
    {"prior", choice<PriorKind>(step.prior, kPriorNames),
     "moving, the default for --lambda 0, Laplace noise or --init-std 0, needs --init-std",
     kOfStep},
    {"eta", number(step.eta, "X"),
     fmt::format("Step size ({}; for adam, {}; for underdamped, mala and rwm, a pilot's)", kDefaultEta,
     kDefaultAdamEta), kOfStep, kChosen},
    {"beta", number(step.beta, "X"),
     fmt::format("Inverse temperature: sigma^2 = 2 eta / beta ({}; for underdamped, the number "
     "of certified draws)", kDefaultBeta), kOfStep, kChosen},
    {"sigma", number(step.sigma, "X"),
     "Deviation of one step's noise, or Laplace's scale, in place of --beta", kOfStep, 0, {"beta"}},
    {"prior-std", number(step.prior_std, "X"),
     fmt::format("Deviation of the prior, which sets the weight decay ({})", kDefaultPriorStd),
     kOfStep, kChosen},
    {"lambda", number(step.lambda, "X", positive(kLargestScale, true)),
     "Weight decay, in place of --prior-std; lambda eta must be below 1", kOfStep, 0,
     {"prior-std"}},
    {"box", number(step.box, "R"),
     "Keep each weight in [-R, R], with a uniform prior and no weight decay", kOfStep, 0,
     {"prior-std", "lambda", "init-std"}},
    {"anneal", count(step.anneal, "STEPS", steps()),
     fmt::format("Raise beta from 0 over so many steps of mala, rwm or underdamped (for the last, "
     "--time or {})", kDefaultRamp), kRun, kChosen},
    {"friction", number(step.friction, "X"),
     "Each step of underdamped keeps exp(-X) of the velocity (default: a pilot's)", kRun},
    {"pace", number(step.pace, "X", positive(4)),
     "Multiply the steps that underdamped's pilot sets by this (1)", kRun, 0, {"eta"}},
    {"prior-by-fan-in", flag(s.prior_by_fan_in),
     "Give each layer a prior of --prior-std (1) over the root of its inputs", kRun},
    {"init-std", number(step.init_std, "X", positive(kLargestScale, true)),
     "Deviation of the first weights; 0 is a point start (default: the prior's)", kOfStep},
    {"batch", rows(s.batch, "full"),
     fmt::format("Rows drawn with replacement at each step ({}; for underdamped, mala and rwm, "
     "full)",
     kDefaultBatch), kOfStep, kChosen},
    {"clip", number(s.clip, "C"), "Clip the batch's mean gradient to this norm", kOfStep},
    {"ledger-batches", count(s.ledger_batches, "J", whole(1, kMostLedgerBatches)),
     "Tighten the bounds with J gradients a step, of which one moves (1)", kRun}};
}

Rows constant_rows(Settings& s) {
  return {
    {"sgd-constants", constants(s.constants.sgd, "H,C"),
     "For kl_sgd: ln v has a Hessian between 0 and H, and a slope of at most C at 0", kOfStep, 0,
     {}, {{kFlow, "Check these constants on the grid"}}},
    {"wasserstein-constants", constants(s.constants.wasserstein, "C1,C2"),
     "For kl_wasserstein: ln v has a slope of at most C1 |x| + C2 (default: H,C)", kOfStep, 0, {},
     {{kFlow, "Check these too"}}},
    {"tv-mixing", constants(s.constants.tv_mixing, "C,A"),
     "For gap_envelope: after k steps the total variation to the limit is at most C A^k", kRun, 0,
     {"w1-mixing"}},
    {"w1-mixing", constants(s.constants.w1_mixing, "C,A,L"),
     "The same with W1, for an L-Lipschitz risk", kRun}};
}

Rows warm_rows(Settings& s) {
  constexpr std::uint64_t kMostWarmChains = 256;
  return {
    {"warm-start", flag(s.warm.wanted), "Centre the prior on a model trained on the prior rows",
     kOfAll, kChosen, {},
     {{kCertify, "Try only priors that are centred on a model of the prior rows"}}},
    {"no-warm-start", negated(s.warm.wanted), "Centre it on zero (default)", kOfAll, kUnsaved,
     {"warm-start", "warm-eta", "warm-batch", "warm-steps", "warm-optimizer", "warm-lambda",
      "warm-chains"},
     {{kCertify, "Try only priors that are centred on zero"}}},
    {"warm-eta", number(s.warm.eta, "X"), "Step size of that training (default: --eta)", kOfStep,
     kChosen},
    {"warm-batch", rows(s.warm.batch, "full"), fmt::format("Its batch ({})", kDefaultBatch),
     kOfStep, kChosen},
    {"warm-steps", count(s.warm.steps, "N", steps()),
     "Its steps (default: 30 passes over the prior rows, and 1000 at least)", kOfStep, kChosen},
    {"warm-optimizer", choice<Optimizer>(s.warm.optimizer, kOptimizerNames),
     "Its optimizer (plain)", kRun, kChosen},
    {"warm-lambda", number(s.warm.lambda, "X", positive(kLargestScale, true)),
     "Its weight decay (0)", kRun, kChosen},
    {"warm-chains", count(s.warm.chains, "K", whole(1, kMostWarmChains)),
     "Average so many such models, which makes a network K times as wide (1)", kRun, kChosen},
    {"hold-out", flag(s.hold_out),
     "Run no chains, and certify that model by testing it on the certified rows", kRun, kChosen,
     {"no-warm-start", "algorithm", "optimizer", "momentum", "endpoint-noise", "noise", "prior",
      "eta", "beta", "sigma", "prior-std", "lambda", "box", "anneal", "friction", "pace",
      "prior-by-fan-in", "init-std", "batch", "clip", "ledger-batches", "loss-bound", "chains",
      "time", "points", "times", "clock", "keep", "one-model", "score-rows", "marginals", "pairs",
      "sgd-constants", "wasserstein-constants", "tv-mixing", "w1-mixing"}}};
}

Rows run_rows(Settings& s) {
  constexpr std::uint64_t kMaxChains = 1'000'000'000'000'000;
  constexpr double kLongestPeriod = 1e9;
  constexpr double kLongestBudget = 1e7;
  return {
    {"budget", number(s.budget, "SECONDS", seconds(kLongestBudget)),
     fmt::format("Work to spend, as seconds on two cores or one GPU, by a fixed cost model ({})", s.budget),
     kCertify},
    {"method", choice<Method>(s.method, kMethodNames),
     "The bound to use: auto, the default, takes the lower, and pays for both", kCertify},
    {"all-chains", flag(s.all_chains),
     "Certify the mean risk of many chains by the ledger, as `run` does, and not one model",
     kCertify},
    {"chains", count(s.chains, "M", whole(1, kMaxChains)),
     "Independent training runs; 1e6 works too (a million, or fewer of a costly model)", kRun,
     kChosen},
    {"time", number(s.time, "T", time()),
     fmt::format("Last reported time, in steps ({}, or those of --anneal)", kDefaultTime),
     kOfStep | kPredict, kChosen | kUnsaved, {},
     {{kPredict, "The reported time whose models predict (default: the run's best)"}}},
    {"points", count(s.points, "N", whole(1, kMaxTimes)),
     fmt::format("Reported times, evenly spaced from 0 to --time ({})", kDefaultPoints), kOfStep,
     kChosen | kUnsaved},
    {"times", within(numbers(s.times, "T,..."), time()),
     "Reported times, in place of --time and --points", kOfStep, 0, {"time", "points"}},
    {"clock", choice<ClockKind>(s.clock, kClockNames),
     "By time t a chain takes Poisson(t) steps (default), or t; or compare the two", kRun},
    {"delta",
     number(s.delta, "D", {[](double x) { return x > 0 && x < 1; }, "a probability strictly "
     "between 0 and 1, such as 0.05"}),
     fmt::format("Probability that any certificate of the run fails ({})", s.delta), kOfChains,
     kWholeSweep},
    {"candidates", count(s.candidates, "G", whole(1, UINT64_MAX)),
     "Number of settings that this one is picked among; divides delta (1)", kOfChains,
     kWholeSweep | kChosen, {},
     {{kCertify, "Number of calls that this one is picked among; multiplies the search's own "
     "(1)"}}},
    {"delta-share", number(s.delta_share, "F", positive(1)),
     "Spend only this share of delta, since other runs have the rest (1)", kRun,
     kWholeSweep | kChosen},
    {"chosen-on", text(s.chosen_on, "DIGEST"),
     "From `certify`: the prior rows on which it chose these settings; others are refused", kRun,
     kChosen},
    {"seed", count(s.seed, "S"), "Fixes the split and the chains (0)", kOfAll | kPredict, 0, {},
     {{kPredict, "Repeats an earlier call's draws; one seed for different rows voids the "
     "guarantee (default: new draws)"}}},
    {"keep", count(s.keep, "N"), "Chains written to samples.npy (4096, or what fits in 64 MiB)",
     kOfChains, 0, {}, {{kCertify, "As for `run`; any number but 1 implies --all-chains"}}},
    {"one-model", flag(s.one_model),
     "Certify and keep only the best of the chains, and pay for the choice", kRun, kChosen,
     {"keep"}},
    {"model-card", flag(s.model_card),
     "With --hold-out or --one-model, also bound the error within each class, or a regression's misses", kRun,
     kChosen},
    {"score-rows", rows(s.score_rows, "all"),
     "Rows on which a chain's risk is measured (default: by --chains)", kRun, kChosen},
    {"out", text(s.out, kFolderForm), "Folder for the results (default: a new shoal-runs/N)",
     kOfAll | kPredict | Command::kReport, kOfCall, {},
     {{kPredict, "CSV file to write (default: standard output)", kPathForm}, {Command::kReport,
     "HTML file to write (default: DIR/report.html, or comparison.html for several)", kPathForm}}},
    {"checkpoint-every", number(s.checkpoint_seconds, "SECONDS", seconds(kLongestPeriod)),
     fmt::format("Time between checkpoints, for `shoal resume` ({})", s.checkpoint_seconds),
     kOfChains, kOfCall},
    {"quiet", flag(s.quiet), "Show no progress", kOfAll, kOfCall}};
}

Rows density_rows(Settings& s) {
  return {
    {"marginals", marginals(s.densities.marginals),
     "Histograms of these weights, by number, or principal directions up to pc8 (pc1,pc2,1,...,8)",
     kOfChains},
    {"pairs", pairs(s.densities.pairs),
     "Joint histograms of these pairs; giving either option drops the other's default "
     "(pc1:pc2,1:2)", kOfChains},
    {"no-densities", negated(s.densities.wanted),
     "Tally no histograms or moments, and estimate no true KL", kOfChains, 0,
     {"marginals", "pairs"}}};
}

Rows grid_rows(Settings& s) {
  return {
    {"potential", numbers(s.flow.potential, "C1,C2,..."),
     "A prior of exp(-V), with V = C1 x + C2 x^2 + ..., for each weight", kFlow},
    {"diffusion-time", number(s.flow.diffusion_time, "T0"),
     "Time for which one step of that prior diffuses (sigma^2 / 2)", kFlow},
    {"grid-points", count(s.flow.grid_points, "N"), "Nodes along each axis (default: by the noise)",
     kFlow},
    {"grid-radius", number(s.flow.grid_radius, "R"),
     "Cover [-R, R] (default: where some trial chains go)", kFlow}};
}

Rows bench_rows(Settings& s) {
  return {
    {"workload", texts(s.bench.workloads, "NAME,..."),
     "tiny, logistic, mlp, network or wide (default: all, or with --chains or --time the first three)",
     kBench},
    {"chains", texts(s.bench.chains, "M,..."),
     "Numbers of chains (default: 1 for network, 16 for wide, and else enough to fill the device)",
     kBench},
    {"batch", texts(s.bench.batches, "B,..."), "Rows in a step, or full (default: the workload's)",
     kBench},
    {"hidden", counts(s.bench.hidden, "N,..."),
     "Sizes of a network's hidden layer, each timed alone (default: the workload's)", kBench},
    {"time", numbers(s.bench.times, "T,..."),
     fmt::format("Steps for each chain ({}, or about a second's worth of network and wide)",
                 kWorkloadTime), kBench},
    {"repeat", count(s.bench.repeat, "N", whole(1, 1000)),
     "Give the median and the range of N turns (1)", kBench},
    {"json", flag(s.bench.json), "Print JSON", kBench}};
}

Rows device_rows(Settings& s) {
  constexpr std::uint64_t kMaxThreads = 4096;
  DeviceSettings& device = s.device;
  return {
    {"device", choice<DeviceKind>(device.kind, kDeviceNames),
     "auto, the default, takes the GPUs if there are any", kOfChains | kBench | Command::kSelftest,
     kRounds},
    {"gpus", counts(device.gpus, "N,..."),
     "Use only these GPUs, counted from 0 among the visible ones (default: all)",
     kOfChains | kBench, kOfCall},
    {"threads", count(device.threads, "N", whole(1, kMaxThreads)),
     "CPU threads (default: all cores)", kOfChains | kBench, kOfCall},
    {"simd", text(device.simd, "NAME"),
     "avx512, avx2, sse4, neon or portable (default: the fastest)", kOfChains | kBench,
     kRounds | kUnsaved},
    {"engine", choice<EngineChoice>(device.engine, kEngineNames),
     "For measuring speed: auto, the default, chooses by the size of the chains and their number",
     kOfChains | kBench, kRounds},
    {"no-tensor-cores", negated(device.tensor_cores),
     "Keep a GPU's gradients in float32, where it would use TF32", kOfChains | kBench, kRounds}};
}

// clang-format on

}  // namespace

std::vector<Option> option_table(Settings& settings) {
  Rows table;
  for (const auto& [group, rows_of] :
       {std::pair<const char*, Rows (*)(Settings&)>{"Data", data_rows},
        {"Experiments", experiment_rows},
        {"Model", model_rows},
        {"Algorithm", algorithm_rows},
        {"Assumed constants", constant_rows},
        {"Warm start", warm_rows},
        {"Run", run_rows},
        {"Densities", density_rows},
        {"Grid", grid_rows},
        {"Cases", bench_rows},
        {"Device", device_rows}}) {
    for (Option& option : rows_of(settings)) table.emplace_back(std::move(option)).group = group;
  }
  return table;
}

}  // namespace shoal
