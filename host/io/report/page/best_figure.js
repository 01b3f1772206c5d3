// Each run's certificate and risks against one setting, at a common time or at its best.
import { comparedCell, hasColorForEach, highlight, identity, isNamed } from "./comparison.js";
import { levelsOf, settingOf } from "./comparison.js";
import { chooser } from "./controls.js";
import { html } from "./dom.js";
import { figure } from "./figure.js";
import { settingText, timeText } from "./format.js";
import { lineChart } from "./line_chart.js";
import { extent } from "./scale.js";
import { optionName } from "./settings.js";
import { plainKey } from "./strokes.js";

/** @typedef {import("./comparison.js").Comparison} Comparison */

const BETA_OVER_N = "β/n";
const BEST_TIME = "each run's best time";
const COMPARED = ["certificate", "test_risk", "true_risk", "train_risk"];
const SETS_BETA = ["beta", "sigma"];
const SETS_N = ["rows", "prior_fraction", "test_fraction"];
// Unless a command sets them, these follow from other settings, and so part no curve.
const FOLLOWERS = [
  ..."beta sigma lambda prior_std init_std chains keep score_rows".split(" "),
  ..."warm_eta warm_steps marginals pairs".split(" "),
];

/**
 * @param {Run} run
 * @param {string} axis a setting, or BETA_OVER_N
 */
function placeOn(run, axis) {
  if (axis !== BETA_OVER_N) return settingOf(run, axis);
  const beta = settingOf(run, "beta");
  return typeof beta === "number" ? beta / run.result.independent_draws : null;
}

/**
 * The page opens on the first.
 * @param {Comparison} comparison
 */
function axisChoices({ runs, settings }) {
  const moves =
    settings.includes("beta") || new Set(runs.map((run) => run.result.independent_draws)).size > 1;
  // Colour starts on the first setting, so the axis starts on the second that a command sets.
  const skips = !hasColorForEach(runs) && settings.length > 1 && isNamed(runs, settings[1]);
  const choices = skips ? [...settings.slice(1), settings[0]] : settings;
  if (!moves || runs.some((run) => placeOn(run, BETA_OVER_N) === null)) return choices;
  const varied = settings.filter((key) => isNamed(runs, key) && !SETS_N.includes(key));
  const leads = choices[0] === "beta" || varied.join() === "beta";
  return leads ? [BETA_OVER_N, ...choices] : [...choices, BETA_OVER_N];
}

/**
 * The sets of runs that differ only along the axis, each in its order.
 * @param {Comparison} comparison
 * @param {string} axis
 */
function families({ runs, settings, shown }, axis) {
  const ofRatio = settings.includes("beta") ? SETS_BETA : SETS_N;
  const along = axis === BETA_OVER_N ? ofRatio : [axis];
  const follows = (/** @type {string} */ key) =>
    (FOLLOWERS.includes(key) || (key === "times" && axis === "anneal")) && !isNamed(runs, key);
  const others = settings.filter((key) => !along.includes(key) && !follows(key));
  const nameOf = (/** @type {Run} */ run) => JSON.stringify(others.map((k) => settingOf(run, k)));
  const place = (/** @type {Run} */ run) => Number(placeOn(run, axis));
  const ordered = shown().sort((a, b) => place(a) - place(b));
  const names = ordered.map(nameOf);
  return [...new Set(names)]
    .map((name) => ordered.filter((_, index) => names[index] === name))
    .filter((family) => family.length > 1 && new Set(family.map(place)).size === family.length);
}

/** @param {number | null} time */
function timeName(time) {
  return time === null ? BEST_TIME : `t = ${timeText(time)}`;
}

/**
 * The stroke and colour of each quantity that some run has.
 * @param {Run[]} runs
 * @param {number | null} time null for each run's best, as in all that follows
 */
function quantitiesOf(runs, time) {
  return COMPARED.flatMap((name) => {
    const cells = runs.flatMap((run) => comparedCell(run, name, time) || []);
    return cells.slice(0, 1).map((cell) => cell.series);
  });
}

/**
 * A certificate's point has its run's colour, and a risk's that of its curve.
 * @param {Comparison} comparison
 * @param {(run: Run) => number} place
 * @param {number | null} time
 * @returns {Series[]}
 */
function runPoints(comparison, place, time) {
  return COMPARED.flatMap((name) =>
    comparison.shown().flatMap((run) => {
      const cell = comparedCell(run, name, time);
      if (!cell) return [];
      const own = identity(comparison, run);
      const risk = { label: `${name} of ${run.name}`, color: cell.series.color, minor: true };
      const point = { x: [place(run)], y: [cell.value], errors: [cell.error] };
      return [{ ...cell.series, ...own, ...(name === "certificate" ? {} : risk), ...point }];
    }),
  );
}

/**
 * @param {Run[]} family
 * @param {(run: Run) => number} place
 * @param {number | null} time
 * @returns {Series[]}
 */
function familyCurves(family, place, time) {
  return quantitiesOf(family, time).map((series) => ({
    ...series,
    x: family.map(place),
    y: family.map((run) => (comparedCell(run, series.label, time) || { value: null }).value),
    errors: null,
  }));
}

/**
 * @param {Comparison} comparison
 * @param {string} axis
 * @param {number | null} time
 * @returns {ChartSpec}
 */
function bestChart(comparison, axis, time) {
  const { runs } = comparison;
  const numeric = runs.every((run) => typeof placeOn(run, axis) === "number");
  const levels = levelsOf(runs, axis);
  const place = (/** @type {Run} */ run) =>
    numeric ? Number(placeOn(run, axis)) : levels.indexOf(settingText(placeOn(run, axis)));
  const [low, high] = extent(runs.map(place));
  const joined = numeric && axis !== "seed" ? families(comparison, axis) : [];
  return {
    series: [
      ...runPoints(comparison, place, time),
      ...joined.flatMap((family) => familyCurves(family, place, time)),
    ],
    xLabel: optionName(axis),
    xName: optionName(axis),
    xNames: numeric ? undefined : levels.map((level) => level || "none"),
    logX: numeric && low > 0 && high >= 10 * low,
    yLabel: `risk and bound at ${timeName(time)}`,
    logY: false,
    percent: runs.every((run) => run.verdict.isErrorRate),
    nearestOnly: true,
  };
}

/**
 * @param {Comparison} comparison
 * @returns {Figure[]}
 */
export function bestFigure(comparison) {
  const choices = axisChoices(comparison);
  const certified = comparison.runs.filter((run) => comparedCell(run, "certificate", null));
  if (certified.length < 2 || choices.length === 0) return [];
  let axis = choices[0];
  let time = comparison.commonTime;
  const chooseTime = (/** @type {string} */ option) => {
    time = option === BEST_TIME ? null : comparison.commonTime;
    card.redraw();
  };
  const timeChooser = time === null ? [] : [chooser("at", [timeName(time), BEST_TIME], chooseTime)];
  const quantities = () => quantitiesOf(comparison.shown(), time);
  const legend = html("div", { class: "key" });
  const choose = (/** @type {string} */ option) => {
    axis = choices[choices.map(optionName).indexOf(option)];
    card.redraw();
  };
  const card = figure({
    name: "best_certificate",
    title: "Certificate and risks",
    caption:
      "Large points are certificates, in their runs' colours. " +
      "A curve joins runs whose other settings agree.",
    controls: [chooser("against", choices.map(optionName), choose), ...timeChooser],
    legend,
    draw: (width) => {
      legend.replaceChildren(...plainKey(quantities()));
      return lineChart(bestChart(comparison, axis, time), width);
    },
    key: () => [...quantities(), ...comparison.colors.key(comparison.shown())],
    onRead: (reading) => highlight(reading ? reading.id : undefined),
  });
  return [card];
}
