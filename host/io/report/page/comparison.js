// How several runs differ, and the colour that each is drawn in.
import { cellOf } from "./columns.js";
import { settingText } from "./format.js";
import { optionName } from "./settings.js";

/**
 * @typedef {object} Comparison
 * @property {Run[]} runs
 * @property {string[]} settings that differ
 * @property {number | null} commonTime
 * @property {() => Run[]} shown
 * @property {ReturnType<typeof coloring>} colors
 */

export const BY_RUN = "run";
const MOST_LABELLED = 4;
const PALETTE = "blue orange teal purple red gold cyan pink olive slate".split(" ");
// Middling in lightness, so that each shows on light and on dark.
const RAMP = [[104, 84, 214], [37, 133, 222], [22, 168, 140], [204, 164, 20], [226, 82, 58]];

/**
 * @param {Run} run
 * @param {string} key a setting, or BY_RUN
 */
export function settingOf(run, key) {
  return key === BY_RUN ? run.name : run.result.settings[key];
}

/**
 * @param {unknown} a
 * @param {unknown} b
 */
export function compareValues(a, b) {
  if (typeof a === "number" && typeof b === "number") return a < b ? -1 : Number(a > b);
  return settingText(a).localeCompare(settingText(b), "en", { numeric: true });
}

/**
 * The distinct values of a setting, in order.
 * @param {Run[]} runs
 * @param {string} key
 */
export function levelsOf(runs, key) {
  const values = runs.map((run) => settingOf(run, key));
  return [...new Set((key === BY_RUN ? values : values.sort(compareValues)).map(settingText))];
}

/**
 * Whether some run's command sets it.
 * @param {Run[]} runs
 * @param {string} key
 */
export function isNamed(runs, key) {
  return runs.some((run) => run.result.command.includes(` --${optionName(key)} `));
}

/**
 * Those that a command names come first: the others, such as sigma after --beta, only follow.
 * @param {Run[]} runs
 */
export function differingSettings(runs) {
  const keys = [...new Set(runs.flatMap((run) => Object.keys(run.result.settings)))];
  const differing = keys.filter(
    (key) => new Set(runs.map((run) => JSON.stringify(run.result.settings[key]))).size > 1,
  );
  const named = (/** @type {string} */ key) => isNamed(runs, key);
  return [...differing.filter(named), ...differing.filter((key) => !named(key))];
}

/**
 * @param {string} key
 * @param {string} level
 */
function settingLabel(key, level) {
  return `${optionName(key)} = ${level || "none"}`;
}

/**
 * What tells the runs apart, as in "run-002: beta = 40, eta = 0.1". Settings that only follow from
 * others are left out.
 * @param {Run[]} runs
 * @returns {Map<string, string>} by the runs' names
 */
function runLabels(runs) {
  const textOf = (/** @type {Run} */ run, /** @type {string[]} */ keys) =>
    keys.map((key) => settingLabel(key, settingText(settingOf(run, key)))).join(", ");
  const kinds = (/** @type {string[]} */ keys) => new Set(runs.map((r) => textOf(r, keys))).size;
  /** @type {string[]} */
  const told = [];
  for (const key of differingSettings(runs)) {
    const tells = isNamed(runs, key) || kinds([...told, key]) > kinds(told);
    if (tells && told.length < MOST_LABELLED) told.push(key);
  }
  const separator = told.length > 0 ? ": " : "";
  return new Map(runs.map((run) => [run.name, run.name + separator + textOf(run, told)]));
}

/**
 * @param {Run} run
 * @param {string} name of a column
 * @param {number | null} time null for the run's best
 */
export function comparedCell(run, name, time) {
  if (time !== null) return cellOf(run, name, run.times.indexOf(time));
  // The best time of a run that diverged and earned nothing is only its first.
  if (run.verdict.divergence && run.verdict.certificate === null) return null;
  return cellOf(run, name, run.best);
}

/** @param {number} share from 0 to 1 */
function rampColor(share) {
  const place = share * (RAMP.length - 1);
  const index = Math.min(Math.floor(place), RAMP.length - 2);
  const mixed = RAMP[index].map((low, i) => low + (place - index) * (RAMP[index + 1][i] - low));
  return `rgb(${mixed.map(Math.round).join(",")})`;
}

/** @param {Run[]} runs */
export function hasColorForEach(runs) {
  return runs.length <= PALETTE.length;
}

/**
 * @param {Run[]} runs
 * @param {string} key
 * @returns {{of(run: Run): string, key(shown: Run[]): KeyEntry[]}}
 */
export function coloring(runs, key) {
  const levels = levelsOf(runs, key);
  const labels = key === BY_RUN ? runLabels(runs) : new Map();
  const ordered = runs.every((run) => typeof settingOf(run, key) === "number");
  const colors = levels.map((_, index) =>
    levels.length > PALETTE.length || (ordered && levels.length > 2)
      ? rampColor(index / (levels.length - 1))
      : `var(--${PALETTE[index]})`,
  );
  const color = (/** @type {string} */ level) => colors[levels.indexOf(level)];
  return {
    of: (run) => color(settingText(settingOf(run, key))),
    key: (shown) => {
      const all = levelsOf(shown, key);
      // Of a long ramp, a few stops are enough.
      const stride = all.length > PALETTE.length ? Math.ceil((all.length - 1) / 5) : 1;
      return all
        .filter((_, index) => index % stride === 0 || index === all.length - 1)
        .map((level) => ({
          label: labels.get(level) || settingLabel(key, level),
          color: color(level),
          kind: "measured",
          condition: "",
          filled: true,
        }));
    },
  };
}

/** @param {string} [id] of the run to bring forward */
export function highlight(id) {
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
export function identity({ runs, settings, colors }, run) {
  const detail = settings
    .slice(0, 3)
    .map((key) => `${optionName(key)} ${settingText(settingOf(run, key)) || "none"}`)
    .join(", ");
  return { id: `${runs.indexOf(run)}`, label: run.name, color: colors.of(run), detail };
}
