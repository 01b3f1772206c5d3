// The top of the page: the guarantee, and the few numbers behind it.
import { cellOf } from "./columns.js";
import { html } from "./dom.js";
import { compact, plural, settingText, timeText } from "./format.js";
import { kindBadge } from "./strokes.js";

/** @param {Run} run */
export function runTitle({ result: { settings } }) {
  const file = settingText(settings.data).split("/").pop();
  const law = settings.synthetic ? `synthetic ${settingText(settings.synthetic)} rows` : "";
  return `${settingText(settings.model)} on ${file || law || "the example table"}`;
}

/**
 * @param {string} title
 * @param {string[]} facts
 */
export function masthead(title, facts) {
  return html(
    "header",
    { class: "masthead" },
    html("span", { class: "brand" }, "shoal"),
    html("h1", {}, title),
    html("p", {}, facts.join(" · ")),
  );
}

/** @param {Verdict} verdict */
function sentence({ sentence: text, figure }) {
  const at = figure ? text.lastIndexOf(`at most ${figure}`) : -1;
  if (at < 0) return html("p", { class: "sentence" }, text);
  const end = at + `at most ${figure}`.length;
  const claim = html("strong", {}, text.slice(at, end));
  const opening = text.slice(0, at).replace(/ = /g, "\u00a0=\u00a0");
  return html("p", { class: "sentence" }, opening, claim, text.slice(end));
}

/**
 * @param {Run} run
 * @param {string} title
 * @param {string[]} columns
 * @param {number} index of the time
 */
function bars(run, title, columns, index, note = "") {
  const cells = columns.flatMap((name) => cellOf(run, name, index) || []);
  if (cells.length === 0) return null;
  const longest = Math.max(...cells.map((cell) => cell.value));
  const rows = cells.map(({ series, value, text }) => {
    const share = value === longest ? Number(value > 0) : Math.max(value / longest, 0);
    const style = `width: ${100 * share}%; background: ${series.color}`;
    return html(
      "div",
      { class: "bar" },
      html("span", {}, html("code", {}, series.label), " ", kindBadge(series.kind)),
      html("b", {}, text),
      html("div", {}, html("i", { style })),
      series.condition ? html("em", {}, series.condition) : null,
    );
  });
  const when = run.result.hold_out ? "" : ` at t = ${timeText(run.times[index])}`;
  const heading = html("h3", {}, title + when);
  return html("div", {}, heading, ...rows, note ? html("p", { class: "note" }, note) : null);
}

/** @param {Run} run */
function klBars(run) {
  const { slack, leading_kl: leading } = run.result;
  const index = slack ? run.times.indexOf(slack.t) : -1;
  if (!slack || index < 0) return bars(run, "KL in nats", [leading], run.best);
  const excess = slack.bound_value - slack.estimate_value;
  const side = `${compact(Math.abs(excess), 3)} nats ${excess < 0 ? "below" : "above"}`;
  const errors = [slack.bound, slack.estimate].flatMap((name) => cellOf(run, name, index) || []);
  const note =
    Math.abs(excess) <= 2 * Math.hypot(...errors.map((cell) => cell.error || 0))
      ? "The bound and the best estimate from below agree within their errors."
      : `The bound is ${side} the best estimate from below.`;
  return bars(run, "KL in nats", [slack.bound, slack.estimate], index, note);
}

/** @param {Result["findings"]} findings */
export function findingsList(findings) {
  const items = findings.map(({ kind, text }) => html("li", { "data-kind": kind }, text));
  return items.length > 0 ? html("ul", { class: "findings" }, ...items) : null;
}

/** @param {Verdict} verdict */
function standing({ refuted, divergence, certificate }) {
  if (refuted) return "refuted";
  if (divergence) return "diverged";
  return certificate === null ? "unearned" : "earned";
}

/** @param {Run} run */
export function summary(run) {
  const { verdict, result } = run;
  const earned = verdict.certificate !== null;
  const headline = verdict.sentence + verdict.divergence;
  const risks = [...(earned ? ["certificate"] : []), "test_risk", "true_risk", "train_risk"];
  const training = result.hold_out
    ? ["hold-out", plural(result.prior_rows, "training row")]
    : [settingText(result.settings.algorithm), plural(result.chains, "chain")];
  const note = result.hold_out ? "train_risk is measured on the certified rows, held out." : "";
  const card = result.model_card.map((text) => html("p", { class: "claim" }, text));
  const facts = [
    ...training,
    plural(result.dimension, "parameter"),
    plural(result.certified_rows, "certified row"),
  ];
  if (result.independent_draws < result.certified_rows) {
    facts.push(plural(result.independent_draws, "independent draw"));
  }
  // Where chains diverged, the numbers of one early time would only mislead.
  const numbers = verdict.divergence
    ? []
    : [bars(run, verdict.isErrorRate ? "Error rate" : "Risk", risks, run.best, note), klBars(run)];
  return [
    masthead(runTitle(run), facts),
    html(
      "section",
      { class: `card verdict ${standing(verdict)}` },
      verdict.divergence ? html("p", { class: "alarm" }, verdict.divergence) : null,
      verdict.divergence && earned ? html("h3", {}, "What was earned before that") : null,
      sentence(verdict),
      ...card,
      verdict.caveat ? html("p", { class: "caveat" }, verdict.caveat) : null,
      findingsList(result.findings.filter(({ text }) => !headline.includes(text))),
      numbers.some(Boolean) ? html("div", { class: "numbers" }, ...numbers) : null,
    ),
  ];
}
