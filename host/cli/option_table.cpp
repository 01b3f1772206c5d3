// What each option of `shoal run` is called, says in its help, and sets.
#include <fmt/core.h>

#include <vector>

#include "cli/options.hpp"
#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

void set_scale(RunRequest& request, const Value& value) {
  Preparation& preparation = request.settings.preparation;
  preparation.compress_tails = value.written == "robust";
  preparation.standardize = preparation.compress_tails || value.written == "standard";
  if (preparation.standardize || value.written == "none") return;
  preparation.divisor =
      value.number("standard, robust, none, or a number to divide the features by");
}

void set_header(RunRequest& request, const Value& value) {
  request.settings.columns.dialect.header =
      value.written == "none" ? kNoHeader : value.count("a line's number, from 1, or none");
}

std::vector<double> numbers(const Value& value) {
  std::vector<double> list;
  for (const Value& item : value.items()) list.push_back(item.number());
  return list;
}

void set_model(RunRequest& request, const Value& value) {
  std::vector<std::string_view> names;
  for (const ModelDescriptor& model : Models::kDescriptors) names.push_back(model.name);
  if (request.settings.custom != nullptr) names.push_back(program_name(request.settings.custom));
  request.settings.model = names[value.one_of(names)];
}

void set_hidden(RunRequest& request, const Value& value) {
  for (const Value& width : value.items()) request.settings.hidden.push_back(width.count());
}

void set_gpus(RunRequest& request, const Value& value) {
  for (const Value& gpu : value.items()) request.settings.device.gpus.push_back(gpu.count());
}

void set_checkpoint_period(RunRequest& request, const Value& value) {
  constexpr double kLongest = 1e9;
  request.checkpoint_seconds = value.number();
  if (request.checkpoint_seconds > 0 && request.checkpoint_seconds <= kLongest) return;
  throw InputError(fmt::format("{} is {}", value.origin, value.written),
                   fmt::format("Give it a positive number of seconds, up to {:g}", kLongest));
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

void set_marginals(RunRequest& request, const Value& value) {
  for (const std::string& name : value.texts())
    request.settings.densities.marginals.push_back(axis_of(value, name));
}

void set_pairs(RunRequest& request, const Value& value) {
  for (const std::string& pair : value.texts()) {
    const std::size_t colon = pair.find(':');
    if (colon == std::string::npos) {
      throw InputError(fmt::format("{} has an entry with no colon", value.origin),
                       "Give it pairs such as 1:2,pc1:pc2");
    }
    request.settings.densities.pairs.push_back(
        {axis_of(value, pair.substr(0, colon)), axis_of(value, pair.substr(colon + 1))});
  }
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): std::to_array would not convert the lambdas
const Option kOptions[]{
    {"Data", "data", kPathForm,
     "Text table, LIBSVM, NumPy or IDX file, or - for standard input (default: an example)",
     [](auto& r, auto& v) { r.settings.training.data = v.text(); }},
    {"Data", "labels", kPathForm, "IDX or NumPy labels of those rows",
     [](auto& r, auto& v) { r.settings.training.labels = v.text(); }},
    {"Data", "test-data", kPathForm,
     "Rows on which to report test_risk, in place of --test-fraction",
     [](auto& r, auto& v) { r.settings.test.data = v.text(); }},
    {"Data", "test-labels", kPathForm, "IDX or NumPy labels of the test rows",
     [](auto& r, auto& v) { r.settings.test.labels = v.text(); }},
    {"Data", "target", "NAME|NUMBER", "Column to predict, counted from 1 (default: the last)",
     [](auto& r, auto& v) { r.settings.columns.target = v.text(); }},
    {"Data", "ignore", "COLUMN,...", "Columns to leave out, by name or number",
     [](auto& r, auto& v) { r.settings.columns.ignore = v.texts(); }},
    {"Data", "categorical", "COLUMN,...", "Columns of categories that have numbers among them",
     [](auto& r, auto& v) { r.settings.columns.categorical = v.texts(); }},
    {"Data", "use", "COLUMN,...", "Inputs that would be left out as ids or dates",
     [](auto& r, auto& v) { r.settings.columns.use = v.texts(); }},
    {"Data", "group", "COLUMN|none",
     "Rows that share this column's value are one independent draw (default: found, and copies "
     "too)",
     [](auto& r, auto& v) { r.settings.columns.group = v.text(); }},
    {"Data", "order-by", "COLUMN|row",
     "The test rows are the latest by this column, or the file's last (default: at random)",
     [](auto& r, auto& v) { r.settings.columns.order_by = v.text(); }},
    {"Data", "header", "LINE|none", "The line that names the columns (default: by the content)",
     set_header},
    {"Data", "separator", "NAME", "comma, semicolon, tab, bar or space (default: by the content)",
     [](auto& r, auto& v) {
       r.settings.columns.dialect.separator = static_cast<Separator>(v.one_of(kSeparatorNames));
     }},
    {"Data", "decimal", "point|comma", "The decimal mark (default: by the content)",
     [](auto& r, auto& v) {
       r.settings.columns.dialect.decimal = static_cast<DecimalMark>(v.one_of(kDecimalMarkNames));
     }},
    {"Data", "positive", "LABEL,...", "Classify these labels against the rest",
     [](auto& r, auto& v) { r.settings.positive = v.texts(); }},
    {"Data", "scale", "standard|robust|none|DIVISOR",
     "Standardize by the prior rows (default), also compress heavy tails, or divide by a number",
     set_scale},
    {"Data", "center", "", "Subtract the prior rows' means from features that are not standardized",
     [](auto& r, auto& v) { r.settings.preparation.center = v.flag(); }},
    {"Data", "prior-fraction", "F",
     "Share of rows for the scaling and the warm start, not certified (0.1)",
     [](auto& r, auto& v) { r.settings.preparation.prior_fraction = v.number(); }},
    {"Data", "test-fraction", "F", "Share of rows held out to report test_risk (0.2)",
     [](auto& r, auto& v) { r.settings.preparation.test_fraction = v.number(); }},

    {"Experiments", "synthetic", "NAME",
     "Draw the rows from linear, halfspace, random-labels or double-well, and report true_risk",
     [](auto& r, auto& v) {
       r.settings.synthetic = static_cast<SyntheticLaw>(v.one_of(kSyntheticNames));
     }},
    {"Experiments", "features", "N", "Features of that law (10, and 1 for double-well)",
     [](auto& r, auto& v) { r.settings.features = v.count(); }},
    {"Experiments", "rows", "N", "Use a random subset of the rows, or draw so many (1000)",
     [](auto& r, auto& v) { r.settings.preparation.rows = v.count(); }},
    {"Experiments", "label-noise", "P", "Give each row another class with this probability",
     [](auto& r, auto& v) { r.settings.preparation.label_noise = v.number(); }},

    {"Model", "model", "NAME",
     "linear, logistic, softmax, mlp or double-well (default: by the target)", set_model},
    {"Model", "hidden", "N,...", "Widths of an mlp's hidden layers (32)", set_hidden},
    {"Model", "activation", "relu|tanh", "Activation of those layers (relu)",
     [](auto& r, auto& v) {
       r.settings.activation = static_cast<Activation>(v.one_of(kActivationNames));
     }},
    {"Model", "no-bias", "", "Fit no intercept",
     [](auto& r, auto& v) { r.settings.preparation.bias = !v.flag(); }},
    {"Model", "loss-cap", "C", "A regression's risk is min(loss, C) / C (1)",
     [](auto& r, auto& v) { r.settings.loss_cap = v.number(); }},
    {"Model", "loss-bound", "C", "Train on the bounded loss C (1 - exp(-loss / C))",
     [](auto& r, auto& v) { r.settings.loss_bound = v.number(); }},

    {"Algorithm", "algorithm", "sgld|sgd|mala|rwm",
     "Noisy SGD (default), plain SGD, or Metropolis with Langevin or random-walk proposals",
     [](auto& r, auto& v) {
       std::vector<std::string_view> names;
       for (const AlgorithmDescriptor& one : Algorithms::kDescriptors)
         if (&one == Algorithms::find(one.name)) names.push_back(one.name);
       r.settings.step.algorithm = names[v.one_of(names)];
     }},
    {"Algorithm", "noise", "gaussian|laplace", "Law of sgld's noise (gaussian)",
     [](auto& r, auto& v) {
       r.settings.step.noise = static_cast<NoiseKind>(v.one_of(kNoiseNames));
     }},
    {"Algorithm", "prior", "invariant|moving",
     "moving, the default for --lambda 0, Laplace noise or --init-std 0, needs --init-std",
     [](auto& r, auto& v) {
       r.settings.step.prior = static_cast<PriorKind>(v.one_of(kPriorNames));
     }},
    {"Algorithm", "eta", "X", "Step size (0.05; for mala and rwm, a pilot's)",
     [](auto& r, auto& v) { r.settings.step.eta = v.number(); }},
    {"Algorithm", "beta", "X", "Inverse temperature: sigma^2 = 2 eta / beta (80)",
     [](auto& r, auto& v) { r.settings.step.beta = v.number(); }},
    {"Algorithm", "sigma", "X",
     "Deviation of one step's noise, or Laplace's scale, in place of --beta",
     [](auto& r, auto& v) { r.settings.step.sigma = v.number(); }},
    {"Algorithm", "prior-std", "X", "Deviation of the prior, which sets the weight decay (0.12)",
     [](auto& r, auto& v) { r.settings.step.prior_std = v.number(); }},
    {"Algorithm", "lambda", "X",
     "Weight decay, in place of --prior-std; lambda eta must be below 1",
     [](auto& r, auto& v) { r.settings.step.lambda = v.number(); }},
    {"Algorithm", "box", "R",
     "Keep each weight in [-R, R], with a uniform prior and no weight decay",
     [](auto& r, auto& v) { r.settings.step.box = v.number(); }},
    {"Algorithm", "anneal", "STEPS", "Raise beta from 0 over so many steps of mala or rwm",
     [](auto& r, auto& v) { r.settings.step.anneal = v.count(); }},
    {"Algorithm", "prior-by-fan-in", "",
     "Give each layer a prior of --prior-std (1) over the root of its inputs",
     [](auto& r, auto& v) { r.settings.prior_by_fan_in = v.flag(); }},
    {"Algorithm", "init-std", "X", "Deviation of the first weights (default: the prior's)",
     [](auto& r, auto& v) { r.settings.step.init_std = v.number(); }},
    {"Algorithm", "batch", "N|full",
     "Rows drawn with replacement at each step (32; for mala and rwm, full)",
     [](auto& r, auto& v) { r.settings.batch = v.rows_or("full"); }},
    {"Algorithm", "clip", "C", "Clip the batch's mean gradient to this norm",
     [](auto& r, auto& v) { r.settings.clip = v.number(); }},
    {"Algorithm", "ledger-batches", "J",
     "Tighten the bounds with J gradients a step, of which one moves (1)",
     [](auto& r, auto& v) { r.settings.ledger_batches = v.count(); }},

    {"Assumed constants", "sgd-constants", "H,C",
     "For kl_sgd: ln v has a Hessian between 0 and H, and a slope of at most C at 0",
     [](auto& r, auto& v) { r.settings.constants.sgd = numbers(v); }},
    {"Assumed constants", "wasserstein-constants", "C1,C2",
     "For kl_wasserstein: ln v has a slope of at most C1 |x| + C2 (default: H,C)",
     [](auto& r, auto& v) { r.settings.constants.wasserstein = numbers(v); }},
    {"Assumed constants", "tv-mixing", "C,A",
     "For gap_envelope: after k steps the total variation to the limit is at most C A^k",
     [](auto& r, auto& v) { r.settings.constants.tv_mixing = numbers(v); }},
    {"Assumed constants", "w1-mixing", "C,A,L", "The same with W1, for an L-Lipschitz risk",
     [](auto& r, auto& v) { r.settings.constants.w1_mixing = numbers(v); }},

    {"Warm start", "warm-start", "", "Centre the prior on a model trained on the prior rows",
     [](auto& r, auto& v) { r.settings.warm.wanted = v.flag(); }},
    {"Warm start", "no-warm-start", "", "Centre it on zero (default)",
     [](auto& r, auto& v) { r.settings.warm.wanted = !v.flag(); }},
    {"Warm start", "warm-eta", "X", "Step size of that training (default: --eta)",
     [](auto& r, auto& v) { r.settings.warm.eta = v.number(); }},
    {"Warm start", "warm-batch", "N|full", "Its batch (32)",
     [](auto& r, auto& v) { r.settings.warm.batch = v.rows_or("full"); }},
    {"Warm start", "warm-steps", "N",
     "Its steps (default: 30 passes over the prior rows, and 1000 at least)",
     [](auto& r, auto& v) { r.settings.warm.steps = v.count(); }},

    {"Run", "chains", "M", "Independent training runs (1000000, or fewer of a costly model)",
     [](auto& r, auto& v) { r.settings.chains = v.count(); }},
    {"Run", "time", "T", "Last reported time, in steps (125, or those of --anneal)",
     [](auto& r, auto& v) { r.settings.time = v.number(); }},
    {"Run", "points", "N", "Reported times, evenly spaced from 0 to --time (21)",
     [](auto& r, auto& v) { r.settings.points = v.count(); }},
    {"Run", "times", "T,...", "Reported times, in place of --time and --points",
     [](auto& r, auto& v) { r.settings.times = numbers(v); }},
    {"Run", "clock", "poisson|discrete|both",
     "By time t a chain takes Poisson(t) steps (default), or t; or compare the two",
     [](auto& r, auto& v) { r.settings.clock = static_cast<ClockKind>(v.one_of(kClockNames)); }},
    {"Run", "delta", "D", "Probability that any certificate of the run fails (0.05)",
     [](auto& r, auto& v) { r.settings.delta = v.number(); }},
    {"Run", "candidates", "G",
     "Number of settings that this one is picked among; divides delta (1)",
     [](auto& r, auto& v) { r.settings.candidates = v.count(); }},
    {"Run", "seed", "S", "Fixes the split and the chains (0)",
     [](auto& r, auto& v) { r.settings.seed = v.count(); }},
    {"Run", "keep", "N", "Chains written to samples.npy (4096, or what fits in 64 MiB)",
     [](auto& r, auto& v) { r.settings.keep = v.count(); }},
    {"Run", "score-rows", "N|all",
     "Rows on which a chain's risk is measured (default: by --chains)",
     [](auto& r, auto& v) { r.settings.score_rows = v.rows_or("all"); }},
    {"Run", "out", kFolderForm, "Folder for the results (default: a new one under shoal-runs/)",
     [](auto& r, auto& v) { r.out = v.text(); }},
    {"Run", "checkpoint-every", "SECONDS", "Time between checkpoints, for `shoal resume` (60)",
     set_checkpoint_period},
    {"Run", "quiet", "", "Show no progress", [](auto& r, auto& v) { r.quiet = v.flag(); }},

    {"Densities", "marginals", "AXIS,...",
     "Histograms of these weights, by number, or principal directions (pc1,pc2,1,...,8)",
     set_marginals},
    {"Densities", "pairs", "A:B,...", "Joint histograms of these pairs of them (pc1:pc2,1:2)",
     set_pairs},
    {"Densities", "no-densities", "", "Tally no histograms or moments, and estimate no true KL",
     [](auto& r, auto& v) { r.settings.densities.wanted = !v.flag(); }},

    {"Device", "device", "auto|cpu|cuda", "auto, the default, takes the GPUs if there are any",
     [](auto& r, auto& v) {
       r.settings.device.kind = static_cast<DeviceKind>(v.one_of(kDeviceNames));
     }},
    {"Device", "gpus", "N,...", "Use only these GPUs, counted from 0 (default: all)", set_gpus},
    {"Device", "threads", "N", "CPU threads (default: all cores)",
     [](auto& r, auto& v) { r.settings.device.threads = v.count(); }},
    {"Device", "simd", "NAME", "avx512, avx2, sse4, neon or portable (default: the fastest)",
     [](auto& r, auto& v) { r.settings.device.simd = v.text(); }},
};

}  // namespace

std::span<const Option> run_options() { return kOptions; }

}  // namespace shoal::cli
