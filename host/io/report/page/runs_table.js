// One row for each run of an overlay: its results, and the settings in which the runs differ.
import { comparedCell, compareValues, hasColorForEach } from "./comparison.js";
import { html } from "./dom.js";
import { settingText, timeText } from "./format.js";
import { optionName } from "./settings.js";

/** @typedef {{title: string, text(run: Run): string, order(run: Run): unknown}} TableColumn */

/** @typedef {import("./comparison.js").Comparison} Comparison */

/**
 * @param {string} name
 * @param {number | null} time null for each run's best
 * @returns {TableColumn}
 */
function measuredColumn(name, time) {
  const cell = (/** @type {Run} */ run) => comparedCell(run, name, time);
  return {
    title: name,
    text: (run) => (cell(run) || { shortText: "" }).shortText,
    order: (run) => (cell(run) || { value: Infinity }).value,
  };
}

/**
 * @param {Comparison} comparison
 * @returns {{title: string, columns: TableColumn[]}[]}
 */
function columnGroups({ settings, commonTime }) {
  /** @type {TableColumn[]} */
  const atBest = [
    {
      title: "certificate",
      text: ({ verdict }) =>
        (verdict.refuted ? "refuted" : verdict.figure || "none") +
        (verdict.divergence ? ", diverged" : ""),
      order: ({ verdict }) => (verdict.certificate === null ? Infinity : verdict.certificate),
    },
    { title: "at t", text: (r) => timeText(r.times[r.best]), order: (r) => r.times[r.best] },
    measuredColumn("test_risk", null),
    measuredColumn("train_risk", null),
  ];
  const atCommon = (/** @type {number} */ time) => ({
    title: `all at t = ${timeText(time)}`,
    columns: ["certificate", "test_risk", "train_risk"].map((name) => measuredColumn(name, time)),
  });
  const ofSettings = settings.map((key) => ({
    title: optionName(key),
    text: (/** @type {Run} */ run) => settingText(run.result.settings[key]),
    order: (/** @type {Run} */ run) => run.result.settings[key],
  }));
  return [
    { title: "each at its best time", columns: atBest },
    ...(commonTime === null ? [] : [atCommon(commonTime)]),
    ...(settings.length === 0 ? [] : [{ title: "settings that differ", columns: ofSettings }]),
  ];
}

/**
 * @param {Comparison} comparison
 * @param {Set<Run>} hidden
 * @param {{redraw(): void, highlight(id?: string): void}} figures
 */
export function runsTable(comparison, hidden, figures) {
  const { runs, commonTime } = comparison;
  const groups = columnGroups(comparison);
  const columns = groups.flatMap((group) => group.columns);
  const rows = runs.map((run, index) => {
    const box = html("input", { type: "checkbox", checked: "" });
    box.addEventListener("change", () => {
      if (box.checked) hidden.delete(run);
      else hidden.add(run);
      figures.redraw();
    });
    const { divergence, sentence } = run.verdict;
    const row = html(
      "tr",
      { "data-series": `${index}`, title: `${divergence} ${sentence}`.trim() },
      html("th", { scope: "row" }, html("label", {}, box, run.name)),
      ...columns.map((column) => html("td", {}, column.text(run) || "–")),
    );
    row.addEventListener("pointerenter", () => figures.highlight(`${index}`));
    row.addEventListener("pointerleave", () => figures.highlight());
    return { run, row, box };
  });
  const body = html("tbody", {}, ...rows.map(({ row }) => row));

  // A sweep's table scrolls, and so starts with the rows that matter.
  const sortedFirst = hasColorForEach(runs) ? "" : "certificate";
  const byName = { title: "run", order: (/** @type {Run} */ run) => run.name };
  const headings = [byName, ...columns].map(({ title, order }) => {
    const sort = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows.sort((a, b) => sign * compareValues(order(a.run), order(b.run)));
      body.append(...rows.map(({ row }) => row));
    };
    /** @type {HTMLElement} */
    const heading = html("th", { scope: "col" }, html("button", { type: "button" }, title));
    heading.addEventListener("click", sort);
    return heading;
  });
  const first = headings.find((heading) => heading.textContent === sortedFirst);
  if (first) first.click();
  const note =
    commonTime === null
      ? `The ${runs.length} runs share no time after the start, so each is at its best time only.`
      : `A best time may be the untrained start, so the ${runs.length} runs are also compared ` +
        "at the last time that they share.";
  const spans = groups.map((group) =>
    html("td", { colspan: group.columns.length }, html("div", {}, group.title)),
  );
  const head = html(
    "thead",
    {},
    html("tr", { class: "spans" }, html("td", {}), ...spans),
    html("tr", {}, ...headings),
  );
  const table = html("table", { class: "runs" }, head, body);
  return {
    element: html(
      "div",
      { class: "card" },
      html("div", { class: "scroller", tabindex: 0 }, table),
      html("p", { class: "note" }, `${note} A heading sorts them, and a box hides one.`),
    ),
    /** @param {(run: Run) => string} colorOf */
    paint: (colorOf) => rows.forEach(({ run, box }) => (box.style.accentColor = colorOf(run))),
  };
}
