// Several runs on one page. Each figure shows one quantity, with a line for each run.
import { bestFigure } from "./best_figure.js";
import { isPercent, isRisk, seriesOf } from "./columns.js";
import { BY_RUN, coloring, differingSettings, hasColorForEach } from "./comparison.js";
import { highlight, identity } from "./comparison.js";
import { chooser, logToggles } from "./controls.js";
import { html, section } from "./dom.js";
import { figure } from "./figure.js";
import { plural } from "./format.js";
import { jointVerdict } from "./joint_verdict.js";
import { lineChart } from "./line_chart.js";
import { wantsLogTime, wantsLogValues } from "./log_axes.js";
import { runsTable } from "./runs_table.js";
import { extent } from "./scale.js";
import { optionName, settingEntries, settingsCard } from "./settings.js";
import { plainKey } from "./strokes.js";
import { masthead, runTitle } from "./summary.js";

/** @typedef {import("./comparison.js").Comparison} Comparison */
/** @typedef {[name: string, title: string, column: (result: Result) => string]} Quantity */

/** @type {Quantity[]} */
const QUANTITIES = [
  ["certificate", "Certificate", () => "certificate"],
  ["test_risk", "Test risk", () => "test_risk"],
  ["true_risk", "True risk", () => "true_risk"],
  ["train_risk", "Training risk", () => "train_risk"],
  ["kl_bound", "Leading bound on the KL", (result) => result.leading_kl],
  ["kl_estimate", "Estimate of the KL", ({ slack }) => (slack ? slack.estimate : "")],
  ["gap", "Gap", () => "gap"],
  ["train_loss", "Training loss", () => "train_loss"],
];

/**
 * The strokes in use, each once, in a neutral colour.
 * @param {Series[]} all
 * @returns {KeyEntry[]}
 */
function kindsKey(all) {
  const byText = new Map(all.map((s) => [`${s.label} ${s.kind} ${s.condition}`, s]));
  return [...byText.values()].map((series) => ({ ...series, color: "var(--ink)" }));
}

/**
 * @param {Comparison} comparison
 * @param {Quantity} quantity
 * @returns {Figure[]} none if no run has the quantity
 */
function quantityFigure(comparison, [name, title, column]) {
  const plain = (/** @type {Run[]} */ runs) =>
    runs.flatMap((run) => seriesOf(run, column(run.result)) || []);
  const { runs } = comparison;
  if (plain(runs).length === 0) return [];
  const percent = runs.every((run) => isPercent(run, name));
  const [shortest, longest] = extent(runs.map(({ times }) => times[times.length - 1]));
  const view = {
    logX: runs.every(wantsLogTime) || (shortest > 0 && longest > 20 * shortest),
    logY: !isRisk(name) && name !== "gap" && wantsLogValues(plain(runs)),
  };
  const yLabel = name.startsWith("kl_") ? "KL to the prior (nats)" : name;
  const legend = html("div", { class: "key" });
  const draw = (/** @type {number} */ width) => {
    const shown = comparison.shown();
    const series = shown.flatMap((run) =>
      plain([run]).map((line) => ({ ...line, ...identity(comparison, run) })),
    );
    legend.replaceChildren(...plainKey(kindsKey(plain(shown))));
    const axes = { ...view, xLabel: "time t (steps)", yLabel, percent };
    const crowded = !hasColorForEach(shown);
    return lineChart({ ...axes, series, crowded, nearestOnly: true }, width);
  };
  const having = () => comparison.shown().filter((run) => plain([run]).length > 0);
  /** @type {Figure} */
  const card = figure({
    name,
    title,
    controls: logToggles(view, () => card.redraw()),
    legend,
    draw,
    key: () => [...comparison.colors.key(having()), ...kindsKey(plain(having()))],
    onRead: (reading) => highlight(reading ? reading.id : undefined),
  });
  return [card];
}

/**
 * @param {Run[]} runs
 * @param {number | null} commonTime
 */
export function overlay(runs, commonTime) {
  const settings = differingSettings(runs);
  const keys = hasColorForEach(runs) ? [BY_RUN, ...settings] : [...settings, BY_RUN];
  /** @type {Set<Run>} */
  const hidden = new Set();
  const shown = () => runs.filter((run) => !hidden.has(run));
  const comparison = { runs, settings, commonTime, shown, colors: coloring(runs, keys[0]) };
  const figures = [
    ...bestFigure(comparison),
    ...QUANTITIES.flatMap((quantity) => quantityFigure(comparison, quantity)),
  ];
  const colorKey = html("div", { class: "key" });
  const redraw = () => {
    table.paint(comparison.colors.of);
    colorKey.replaceChildren(...plainKey(comparison.colors.key(shown())));
    for (const card of figures) card.redraw();
  };
  const table = runsTable(comparison, hidden, { redraw, highlight });
  const colorBy = chooser("Colour by", keys.map(optionName), (option) => {
    comparison.colors = coloring(runs, keys[keys.map(optionName).indexOf(option)]);
    redraw();
  });
  redraw();

  const varied = settings.map(optionName);
  const common = settingEntries(runs[0].result.settings).filter(([key]) => !varied.includes(key));
  const titles = [...new Set(runs.map(runTitle))];
  return [
    masthead(`${plural(runs.length, "run")} compared`, titles.length <= 3 ? titles : []),
    jointVerdict(runs),
    section("Runs", table.element),
    section(
      "Curves",
      html("div", { class: "card slider colors" }, colorBy, colorKey),
      html("div", { class: "grid wide" }, ...figures.map((card) => card.element)),
    ),
    section("Settings", settingsCard("The same in every run", common)),
  ];
}
