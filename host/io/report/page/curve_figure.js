// Some columns of one run over time, with a legend that switches each on and off.
import { farAbove } from "./chart_points.js";
import { DISCRETE, isPercent, meaningOf, seriesOf, withoutClock } from "./columns.js";
import { logToggles, toggle } from "./controls.js";
import { html, lookUp } from "./dom.js";
import { figure } from "./figure.js";
import { timeText } from "./format.js";
import { lineChart } from "./line_chart.js";
import { wantsLogTime, wantsLogValues } from "./log_axes.js";
import { KINDS, swatch } from "./strokes.js";

/**
 * @typedef {object} CurveOptions
 * @property {string} name
 * @property {string} title
 * @property {string} yLabel
 * @property {string[]} columns
 * @property {string} [caption]
 * @property {string} [focus] the column that curves far above it must not flatten
 * @property {string[]} [hidden] at first
 * @property {boolean} [linear] at first, whatever the values
 * @property {boolean} [bare] a single curve, which its title explains
 */

/**
 * @param {Run} run
 * @param {Series[]} all
 * @param {Set<string>} hidden
 * @param {() => void} redraw
 */
function legendGroups(run, all, hidden, redraw) {
  const entry = (/** @type {Series} */ series) => {
    const name = withoutClock(series.label);
    const flip = (/** @type {boolean} */ shown) => {
      if (shown) hidden.delete(name);
      else hidden.add(name);
      redraw();
    };
    const gaps = lookUp(run.result.not_given, series.label);
    const element = toggle("", !hidden.has(name), flip, "entry");
    element.append(
      swatch(series),
      html(
        "span",
        {},
        html("code", {}, series.label),
        " ",
        html("small", {}, meaningOf(name)),
        series.condition ? html("em", {}, series.condition) : null,
        gaps ? html("small", { title: gaps }, " (not at all times)") : null,
      ),
    );
    return element;
  };
  return Object.entries(KINDS).flatMap(([kind, { heading, says }]) => {
    const entries = all.filter((series) => series.kind === kind).map(entry);
    const title = html("h4", {}, heading, " ", html("small", {}, says));
    return entries.length > 0 ? [html("div", { "data-kind": kind }, title, ...entries)] : [];
  });
}

/**
 * @param {Run} run
 * @param {Series[]} shown
 * @returns {ChartSpec["best"]}
 */
function bestMark({ verdict, times, best }, shown) {
  const series = shown.find(({ label }) => label === "certificate");
  if (!series || verdict.certificate === null) return undefined;
  const label = `${verdict.figure} at t = ${timeText(times[best])}`;
  return { x: times[best], y: verdict.certificate, label, color: series.color };
}

/**
 * @param {Run} run
 * @param {CurveOptions} options
 * @returns {HTMLElement | null} nothing if the run has none of the columns
 */
export function curveFigure(run, options) {
  const onClock = (/** @type {string} */ suffix) =>
    options.columns.flatMap((name) => seriesOf(run, name + suffix) || []);
  let all = onClock("");
  if (all.length === 0) return null;
  const hidden = new Set(options.hidden);
  const shown = () => all.filter((series) => !hidden.has(withoutClock(series.label)));
  const percent = options.columns.every((name) => isPercent(run, name));
  const held = shown().filter((series) => !farAbove(shown(), options.focus).includes(series));
  const bounds = held.filter((series) => series.kind !== "approximate");
  const logY = !options.linear && wantsLogValues(bounds.length > 0 ? bounds : held);
  const view = { logX: wantsLogTime(run), logY };
  let focus = options.focus;

  const redraw = () => card.redraw();
  const legend = html("div", { class: "legend" }, ...legendGroups(run, all, hidden, redraw));
  const switchClock = (/** @type {boolean} */ discrete) => {
    all = onClock(discrete ? DISCRETE : "");
    focus = discrete ? options.focus + DISCRETE : options.focus;
    legend.replaceChildren(...legendGroups(run, all, hidden, redraw));
    redraw();
  };
  const clock = onClock(DISCRETE).length > 0 ? [toggle("discrete clock", false, switchClock)] : [];
  /** @type {() => ChartSpec} */
  const chart = () => ({
    ...view,
    series: shown(),
    xLabel: "time t (steps)",
    yLabel: options.yLabel,
    percent,
    focus,
    best: bestMark(run, shown()),
    divergedBy: run.divergedBy,
  });
  const card = figure({
    ...options,
    controls: [...clock, ...logToggles(view, redraw)],
    legend: options.bare ? undefined : legend,
    paperWidth: options.bare ? 420 : undefined,
    draw: (width) => lineChart(chart(), width),
    key: shown,
  });
  return card.element;
}
