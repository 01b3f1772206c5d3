// What a run found.
#include "io/summary/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "analysis/guarantee.hpp"
#include "base/wording.hpp"
#include "plan/model_plan.hpp"

namespace shoal {
namespace {

constexpr std::size_t kMostTableRows = 11;

std::string cell(const Column& column, std::size_t time) {
  const double mean = column.at(time).mean;
  const double value =
      column.kind == ColumnKind::kCertified || column.name.starts_with("certificate")
          ? rounded_up(mean)
          : mean;
  if (std::isnan(value)) return "-";
  return std::abs(value) < 1e6 ? fmt::format("{:.4f}", value) : fmt::format("{:.3e}", value);
}

struct Heading {
  std::string title;
  const Column* column;
};

std::vector<Heading> headings(const Result& result) {
  const Curves& curves = result.curves;
  const Column& kl = curves.column(result.leading_kl);
  std::vector<Heading> all{
      {"training risk", &curves.column("train_risk")},
      {"test risk", &curves.column("test_risk")},
      {"true risk", &curves.column("true_risk")},
      {"acceptance", &curves.column("acceptance")},
      {kl.kind == ColumnKind::kConditional ? "conditional KL bound" : "KL bound", &kl},
      {"certificate", &curves.column("certificate")}};
  if (curves.columns.back().name == "gap_envelope") {
    all.push_back({"discrete gap less Poisson", &curves.column("gap_difference")});
  }
  std::erase_if(all, [](const Heading& heading) { return !heading.column->is_given(); });
  return all;
}

std::string table(const Result& result) {
  const std::vector<Heading> shown = headings(result);
  const auto line = [&](const std::string& time, const auto& text_of) {
    std::string text = fmt::format("{:>10}", time);
    for (const Heading& heading : shown) {
      text += fmt::format(" {:>{}}", text_of(heading),
                          std::max<std::size_t>(heading.title.size() + 1, 11));
    }
    return text;
  };
  std::string text = line("t", [](const Heading& heading) { return heading.title; }) + '\n';
  const std::size_t last = result.curves.times.size() - 1;
  const std::size_t stride = last == 0 ? 1 : (last - 1) / (kMostTableRows - 1) + 1;
  const bool ranked = result.curves.column("certificate").is_given();
  for (std::size_t time = 0; time <= last; ++time) {
    if (time % stride != 0 && time != last && time != result.best) continue;
    text += line(fmt::format("{:g}", result.curves.times[time]),
                 [&](const Heading& heading) { return cell(*heading.column, time); });
    text += ranked && time == result.best ? "  <- best\n" : "\n";
  }
  return text;
}

// Each with its kind, and its condition if it has one.
std::string bounds_at_best(const Result& result) {
  std::string text;
  for (const Column& column : result.curves.columns) {
    const bool bounds = column.kind != ColumnKind::kMeasured && column.kind != ColumnKind::kTrueKl;
    if (!bounds || column.name.ends_with("_discrete")) continue;
    text +=
        fmt::format("  {:<19}{:>11}  {}{}{}\n", column.name, cell(column, result.best),
                    name_in(kKindNames, column.kind), column.note.empty() ? "" : ": ", column.note);
  }
  if (text.empty()) return text;
  return fmt::format("The bounds at t = {:g}:\n{}\n", result.curves.times[result.best], text);
}

std::string describe_slack(const Result& result) {
  if (!result.slack) return "";
  const auto& [name, bound, estimate] = *result.slack;
  const bool clear_of_zero = estimate.mean > 3 * estimate.standard_error;
  return fmt::format(
      "{} is {:.4g} {} the best lower estimate, {}{}.\n", result.leading_kl,
      std::abs(bound.mean - estimate.mean), bound.mean < estimate.mean ? "below" : "above", name,
      clear_of_zero ? fmt::format(", or {:.3g} times it", bound.mean / estimate.mean) : "");
}

std::string estimates_at_best(const Plan& plan, const Result& result) {
  std::string text;
  for (const Column& column : result.curves.columns) {
    const Estimate value = column.at(result.best);
    if (column.kind != ColumnKind::kTrueKl || column.name.ends_with("_discrete") ||
        std::isnan(value.mean))
      continue;
    text += fmt::format("  {:<19}{:>11}  +- {:.2g}\n", column.name, cell(column, result.best),
                        value.standard_error);
  }
  // Users of a point start would otherwise wonder at the gaps.
  const Column& knn = result.curves.column("kl_knn");
  if (const std::string& why = knn.is_given() ? knn.why_partly_empty : knn.note;
      plan.step().init_std == 0 && plan.settings.densities.wanted && !why.empty()) {
    text += fmt::format("  kl_knn has gaps: {}\n", why);
  }
  if (text.empty()) return text;
  return fmt::format("The true KL at t = {:g}, estimated:\n{}{}\n",
                     result.curves.times[result.best], text, describe_slack(result));
}

std::string as_lines(const std::vector<std::string>& sentences) {
  std::string text;
  for (const std::string& sentence : sentences) text += sentence + '\n';
  return text;
}

std::string describe_hold_out(const Plan& plan, const Result& result, const Sampled& held_out) {
  const RiskDefinition risk = risk_of(plan.model(), plan.settings);
  const auto line = [&](double value, double draws, std::string_view which) {
    const std::string noun =
        fmt::format("{} {}", which, plan.data.columns.grouping.any() ? "group" : "row");
    return fmt::format("The {} is {} on the {}.\n", risk.is_error_rate ? "error rate" : "risk",
                       risk_figure(risk, value), counted(std::llround(draws), noun));
  };
  std::string text = line(held_out.mean, held_out.draws, "held-out");
  if (plan.data.draws.test == 0) return text;
  return text + line(result.at_best("test_risk"), plan.data.draws.test, "test");
}

}  // namespace

std::string describe_guarantee(const Plan& plan, const Result& result) {
  if (const Column& certificate = result.curves.column("certificate"); !certificate.is_given()) {
    const Column& kl = result.curves.column(result.leading_kl);
    return fmt::format("Nothing is guaranteed: {}.\n{}", certificate.note,
                       kl.is_given() ? "The bounds above hold only if the given constants do.\n"
                                     : "There is no bound either: " + kl.note + ".\n");
  }
  const Guarantee guarantee{.delta = plan.settings.delta,
                            .chains = plan.chains,
                            .time = result.curves.times[result.best],
                            .risk = risk_of(plan.model(), plan.settings),
                            .certificate = result.at_best("certificate"),
                            .scope = plan.data.scope,
                            .is_of_best_chain = plan.settings.one_model,
                            .is_hold_out = plan.settings.hold_out};
  std::string text = headline(guarantee, result.findings, '\n') + '\n';
  if (!result.card || result.refuted()) return text;
  return text + as_lines(card_sentences(*result.card, plan.data, guarantee.risk));
}

std::string describe_findings(std::span<const Finding> findings, std::string_view title) {
  std::string text;
  for (const Finding& finding : findings) {
    if (!is_in_headline(finding)) text += fmt::format("  - {}\n", finding.text);
  }
  return text.empty() ? text : fmt::format("\n{}:\n{}", title, text);
}

std::string describe_result(const Plan& plan, const Result& result) {
  if (result.hold_out) {
    return fmt::format("\n{}\n{}{}", describe_hold_out(plan, result, result.hold_out->sampled),
                       describe_guarantee(plan, result),
                       describe_findings(result.findings, "Findings"));
  }
  return fmt::format(
      "\n{}\n{}{}{}\n{:.3g} chain-steps took {:.2f} s.\n", table(result),
      terminal_plot(result.curves, result.best),
      bounds_at_best(result) + estimates_at_best(plan, result),
      describe_guarantee(plan, result) + describe_findings(result.findings, "Findings"),
      static_cast<double>(result.chain_steps), result.seconds);
}

std::string describe_predictor(const SavedRun& run, std::span<const Finding> of_new_rows) {
  const bool fixed = run.models() == 1;
  std::string text =
      fixed
          ? fmt::format("`prediction` comes from the one fixed model kept at t = {:g}.\n", run.time)
          : fmt::format(
                "For each row, `prediction` comes from one of the {} kept at t = {:g}, "
                "drawn afresh.\n",
                counted(run.models(), "model"), run.time);
  if (run.settings.hold_out)
    text = "`prediction` comes from the one fixed model of the hold-out.\n";
  if (!run.certificate_kept)
    return text + "The run has no certificate, so nothing is guaranteed.\n";
  for (const auto findings : {of_new_rows, std::span<const Finding>(run.findings)}) {
    if (is_refuted(findings)) return text + texts_of_kind(findings, kRefuted, '\n') + '\n';
  }
  text += "That is the predictor that certificate_kept covers";
  const double bound = rounded_up(*run.certificate_kept);
  if (bound >= 1) return text + ", but here it is 1, so nothing is guaranteed.\n";
  text += fmt::format(".\n{}, its {}\n{}\n", confidence_phrase(run.settings.delta),
                      risk_claim(risk_of(*run.model, run.settings), *run.certificate_kept),
                      run.data.scope + caveats_of(run.findings, '\n'));
  if (fixed) return text + as_lines(run.card);
  if (!run.model->classifies()) return text + "The guarantee does not extend to `mean`.\n";
  return text +
         fmt::format(
             "`vote`, the class that most models give, errs on at most twice that, {:.2f} %.\n",
             100 * std::min(2 * bound, 1.0));
}

}  // namespace shoal
