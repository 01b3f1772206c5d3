// Every bound at the best time, and why the other columns are empty.
import { cellOf, columnNames, meaningOf, withoutClock } from "./columns.js";
import { html, section } from "./dom.js";
import { plural, timeText } from "./format.js";
import { kindBadge } from "./strokes.js";

/** @param {Run} run */
function boundsTable(run) {
  const rows = columnNames(run)
    .flatMap((name) => cellOf(run, name, run.best) || [])
    .filter(({ series }) => series.kind !== "measured")
    .map(({ series, text }) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, html("code", {}, series.label)),
        html("td", { class: "number" }, text),
        html("td", {}, kindBadge(series.kind)),
        html(
          "td",
          { class: "meaning" },
          meaningOf(series.label),
          series.condition ? html("em", {}, series.condition) : null,
        ),
      ),
    );
  if (rows.length === 0) return null;
  const heading = html("h3", {}, `At t = ${timeText(run.times[run.best])}`);
  const table = html("table", { class: "bounds" }, html("tbody", {}, ...rows));
  return html("div", { class: "card" }, heading, table);
}

/**
 * @param {[string, string][]} entries
 * @param {string} className
 */
export function definitions(entries, className) {
  const item = (/** @type {[string, string]} */ [term, text]) =>
    html("div", {}, html("dt", {}, term), html("dd", {}, text));
  return html("dl", { class: className }, ...entries.map(item));
}

/** @param {Run} run */
function reasons({ result }) {
  const entries = Object.entries(result.not_given).filter(
    ([name, why]) => name === withoutClock(name) || result.not_given[withoutClock(name)] !== why,
  );
  if (entries.length === 0) return null;
  const title = `Not given, wholly or at some times: ${plural(entries.length, "column")}`;
  const list = definitions(entries, "reasons");
  return html("details", { class: "card" }, html("summary", {}, title), list);
}

/** @param {Run} run */
export function boundsSection(run) {
  return section("Bounds and estimates", boundsTable(run), reasons(run));
}
