// Which columns go in which figure.
// The order_* columns start hidden, since they are only orders of magnitude. On a linear axis a
// curve past five times the leading bound runs off the top.
import { columnNames, isRisk, meaningOf } from "./columns.js";
import { curveFigure } from "./curve_figure.js";
import { html, lookUp, section } from "./dom.js";
import { withCommas } from "./format.js";

const BETWEEN_CLOCKS = ["gap_envelope", "gap_difference"];

/** @type {(name: string) => boolean} */
const isKl = (name) => name.startsWith("kl_");
/** @type {(name: string) => boolean} */
const isGap = (name) => /^(gap|order_)/.test(name);

/** @param {Run} run */
export function riskLabel(run) {
  return run.verdict.isErrorRate ? "error rate" : "risk";
}

/** @param {Run} run */
export function riskSection(run) {
  const certified = lookUp(run.result.kinds, "certificate") !== undefined;
  const notes = [
    certified
      ? "The certificates hold together at all reported times, so the best time may be picked. " +
        "Lines only join those times."
      : "These are measurements, and guarantee nothing of unseen rows.",
    "Bands reach two standard errors over the chains; a value is followed by ± one.",
    run.times.length < run.reportedTimes
      ? `The figures show ${run.times.length} of the ${withCommas(run.reportedTimes)} times ` +
        "in curves.csv."
      : "",
  ];
  return section(
    "Risk",
    curveFigure(run, {
      name: "risk",
      title: certified ? "Risks and certificates over time" : "Risks over time",
      yLabel: riskLabel(run),
      columns: columnNames(run).filter(isRisk),
      linear: true,
      caption: notes.join(" "),
    }),
  );
}

/** @param {Run} run */
export function klSection(run) {
  const columns = columnNames(run).filter(isKl);
  const bounds = columns.filter((name) => !run.result.kl_estimates.includes(name));
  const both = bounds.length > 0 && bounds.length < columns.length;
  const infinite = run.columns.some(({ name, values }) => isKl(name) && values.includes(Infinity));
  const alone = bounds.length > 0 ? "Bounds on the KL" : "Estimates of the KL";
  return section(
    "Distance from the prior",
    curveFigure(run, {
      name: "kl",
      title: both ? "Bounds on the KL, over its estimates" : alone,
      yLabel: "KL to the prior (nats)",
      columns,
      focus: run.result.leading_kl,
      caption:
        "The KL from the chains' law to the prior is the price of what was learnt. " +
        (both ? "A bound wastes at most its height over an estimate from below. " : "") +
        (infinite ? "A triangle marks an infinite value." : ""),
    }),
  );
}

/** @param {Run} run */
export function gapSection(run) {
  const names = columnNames(run).filter(isGap);
  return section(
    "Generalization gap",
    curveFigure(run, {
      name: "gap",
      title: names.includes("gap_bound") ? "The gap and its bounds" : "The gap",
      yLabel: `gap in ${riskLabel(run)}`,
      columns: names.filter((name) => !BETWEEN_CLOCKS.includes(name)),
      focus: "gap_bound",
      linear: run.divergedBy === null,
      hidden: names.filter((name) => name.startsWith("order_")),
    }),
    curveFigure(run, {
      name: "clocks",
      title: "Discrete clock against Poisson clock",
      yLabel: "difference of the gaps",
      columns: names.filter((name) => BETWEEN_CLOCKS.includes(name)),
      focus: "gap_difference",
      linear: true,
    }),
  );
}

/** @param {Run} run */
export function trainingSection(run) {
  const figures = columnNames(run)
    .filter((name) => !isRisk(name) && !isKl(name) && !isGap(name))
    .map((name) => {
      const title = meaningOf(name) || name;
      return curveFigure(run, { name, title, yLabel: name, columns: [name], bare: true });
    });
  const grid = html("div", { class: "grid" }, ...figures);
  return section("Training", figures.length > 0 ? grid : null);
}
