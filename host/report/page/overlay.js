// Several runs on one page. Each figure shows one quantity, with a line for each run.
import { isPercent, isRisk, seriesOf } from "./columns.js";
import { BY_RUN, coloring, differingSettings, hasColorForEach } from "./comparison.js";
import { levelsOf, settingOf } from "./comparison.js";
import { chooser, logToggles } from "./controls.js";
import { html, section } from "./dom.js";
import { figure } from "./figure.js";
import { plural, settingText } from "./format.js";
import { jointVerdict } from "./joint_verdict.js";
import { lineChart } from "./line_chart.js";
import { wantsLogTime, wantsLogValues } from "./log_axes.js";
import { runsTable } from "./runs_table.js";
import { extent } from "./scale.js";
import { optionName, settingEntries, settingsCard } from "./settings.js";
import { plainKey } from "./strokes.js";
import { masthead, runTitle } from "./summary.js";

/**
 * @typedef {object} Comparison
 * @property {Run[]} runs
 * @property {string[]} settings that differ
 * @property {() => Run[]} shown
 * @property {ReturnType<typeof coloring>} colors
 */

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

/** @param {string} [id] of the run to bring forward */
function highlight(id) {
  for (const element of document.querySelectorAll("[data-series]")) {
    const chosen = element.getAttribute("data-series") === id;
    element.classList.toggle("chosen", chosen);
    element.classList.toggle("faded", id !== undefined && !chosen);
  }
}

/**
 * @param {Comparison} comparison
 * @param {Run} run
 */
function identity({ runs, settings, colors }, run) {
  const detail = settings
    .slice(0, 3)
    .map((key) => `${optionName(key)} ${settingText(settingOf(run, key)) || "none"}`)
    .join(", ");
  return { id: `${runs.indexOf(run)}`, label: run.name, color: colors.of(run), detail };
}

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
 * Each run's best certificate against one setting.
 * @param {Comparison} comparison
 * @returns {Figure[]}
 */
function bestFigure(comparison) {
  const { runs, settings } = comparison;
  const earned = (/** @type {Run[]} */ some) => some.filter((r) => r.verdict.certificate !== null);
  if (earned(runs).length < 3 || settings.length === 0) return [];
  // Colour starts on the first setting, so the axis starts on the second.
  const choices = hasColorForEach(runs) ? settings : [...settings.slice(1), settings[0]];
  let key = choices[0];
  const draw = (/** @type {number} */ width) => {
    const numeric = runs.every((run) => typeof settingOf(run, key) === "number");
    const levels = levelsOf(runs, key);
    const place = (/** @type {Run} */ run) =>
      numeric ? Number(settingOf(run, key)) : levels.indexOf(settingText(settingOf(run, key)));
    const [low, high] = extent(runs.map(place));
    /** @type {Series[]} */
    const series = earned(comparison.shown()).map((run) => ({
      ...identity(comparison, run),
      kind: "certified",
      condition: "",
      x: [place(run)],
      y: [run.verdict.certificate],
      errors: null,
    }));
    const axes = {
      xLabel: optionName(key),
      xName: optionName(key),
      xNames: numeric ? undefined : levels.map((level) => level || "none"),
      logX: numeric && low > 0 && high >= 10 * low,
      yLabel: "best certificate",
      logY: false,
      percent: runs.every((run) => run.verdict.isErrorRate),
    };
    return lineChart({ ...axes, series, nearestOnly: true }, width);
  };
  const choose = (/** @type {string} */ option) => {
    key = choices[choices.map(optionName).indexOf(option)];
    card.redraw();
  };
  const card = figure({
    name: "best_certificate",
    title: "Best certificate",
    controls: [chooser("against", choices.map(optionName), choose)],
    draw,
    key: () => comparison.colors.key(earned(comparison.shown())),
    onRead: (reading) => highlight(reading ? reading.id : undefined),
  });
  return [card];
}

/** @param {Run[]} runs */
export function overlay(runs) {
  const settings = differingSettings(runs);
  const keys = hasColorForEach(runs) ? [BY_RUN, ...settings] : [...settings, BY_RUN];
  /** @type {Set<Run>} */
  const hidden = new Set();
  const shown = () => runs.filter((run) => !hidden.has(run));
  const comparison = { runs, settings, shown, colors: coloring(runs, keys[0]) };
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
  const table = runsTable(runs, settings, hidden, { redraw, highlight });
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
