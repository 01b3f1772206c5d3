// Curves with bands of two standard errors.
import { haloed, label, plotFrame, polyline, textWidth } from "./axes.js";
import { BAND, farAbove, horizontalDomain, peakOf } from "./chart_points.js";
import { pointsOf, stretches, verticalDomain } from "./chart_points.js";
import { pixels, svg } from "./dom.js";
import { timeText, valueText } from "./format.js";
import { dot, stroke } from "./strokes.js";

/** @typedef {import("./chart_points.js").Point} Point */

const MARKER_SPACING = 12;

/**
 * @param {Plot} plot
 * @param {Series} series
 * @param {ChartSpec} spec
 */
function drawSeries({ x, y }, series, spec) {
  const group = svg("g", { "data-series": series.id || series.label });
  const points = pointsOf(series, spec);
  const thinness = spec.crowded ? 0.6 : 1;
  for (const stretch of stretches(points, spec)) {
    /** @type {(errors: number) => Range2[]} */
    const edge = (errors) => stretch.map((p) => [x.at(p.x), y.at(p.y + errors * p.error)]);
    if (!spec.crowded && stretch.some((point) => point.error > 0)) {
      const d = `${polyline([...edge(BAND), ...edge(-BAND).reverse()])}Z`;
      const bar = stretch.length === 1 ? series.color : "none";
      group.append(svg("path", { d, fill: series.color, "fill-opacity": 0.16, stroke: bar }));
    }
    if (stretch.length > 1) group.append(stroke(polyline(edge(0)), series, thinness));
    if (stretch.length === 1 || (series.kind === "approximate" && !spec.crowded)) {
      /** @type {Range2[]} */
      const marked = [];
      for (const point of edge(0)) {
        if (marked.length === 0 || point[0] - marked[0][0] >= MARKER_SPACING) marked.unshift(point);
      }
      const radius = stretch.length > 1 || series.minor ? 3 : 5;
      group.append(...marked.map(([a, b]) => dot(a, b, series.color, radius)));
    }
  }
  const infinite = points.flatMap((point) => (point && point.y === Infinity ? [point.x] : []));
  if (infinite.length > 0) {
    const d = infinite.map((at) => `M${pixels(x.at(at))} ${y.to - 6}l4 7h-8z`).join("");
    group.append(svg("path", { d, fill: series.color }));
  }
  return group;
}

/**
 * @param {Plot} plot
 * @param {number} time
 */
function drawDivergence({ area, x, y }, time) {
  const left = Math.min(Math.max(x.at(time), x.from), x.to);
  const box = { x: left, y: y.to, width: x.to - left, height: y.from - y.to };
  const fits = x.to - left > textWidth("diverged") + 12;
  area.append(
    svg("rect", { ...box, fill: "var(--alarm)", "fill-opacity": 0.08 }),
    svg("path", { d: `M${pixels(left)} ${y.to}V${y.from}`, stroke: "var(--alarm)" }),
    label(left + (fits ? 6 : -6), (y.from + y.to) / 2, "diverged", {
      fill: "var(--alarm)",
      "text-anchor": fits ? "start" : "end",
    }),
  );
}

/**
 * @param {Plot} plot
 * @param {NonNullable<ChartSpec["best"]>} best
 * @param {Point[]} points that its label should keep clear of
 */
function drawBest({ area, x, y }, best, points) {
  const [across, down] = [x.at(best.x), y.at(best.y)];
  if (across < x.from || !(down >= y.to - 1 && down <= y.from + 1)) return;
  const half = textWidth(best.label) * 0.56;
  const middle = Math.min(Math.max(across, x.from + half), x.to - half);
  const near = points.filter((point) => Math.abs(x.at(point.x) - middle) < half);
  const clashes = (/** @type {number} */ baseline) =>
    near.filter((point) => Math.abs(y.at(point.y) - baseline + 4) < 10).length;
  const places = [down - 16, down + 24, down - 34].filter((at) => at > y.to + 6 && at < y.from);
  const place = nearest(places, clashes);
  const style = { fill: best.color, "text-anchor": "middle", "font-weight": "bold" };
  const d = polyline([[across, down], [across, y.from]]);
  area.append(
    svg("path", { d, stroke: best.color, "stroke-dasharray": "2 3" }),
    dot(across, down, best.color, 5.5),
    ...haloed(middle, place, best.label, style),
  );
}

/**
 * @param {Plot} plot
 * @param {Series[]} beyond
 * @param {ChartSpec} spec
 */
function nameOffScale({ area, x, y }, beyond, spec) {
  beyond.forEach((series, line) => {
    const peak = valueText(peakOf(series), null, series.kind, spec.percent);
    const style = { fill: series.color, "text-anchor": "end" };
    area.append(...haloed(x.to, y.to + 6 + 15 * line, `↑ ${series.label}: up to ${peak}`, style));
  });
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} distance
 */
function nearest(items, distance) {
  return items.reduce((best, item) => (distance(item) < distance(best) ? item : best));
}

/**
 * @param {Plot} plot
 * @param {ChartSpec} spec
 * @returns {Drawing["read"]}
 */
function reader({ x, y }, spec) {
  const all = spec.series.flatMap((series) =>
    pointsOf(series, spec).flatMap((point) => (point ? [{ series, ...point }] : [])),
  );
  const height = (/** @type {Point} */ point) => Math.min(Math.max(y.at(point.y), y.to), y.from);
  return (across, down) => {
    if (all.length === 0) return null;
    const hit = nearest(all, (point) =>
      Math.hypot(x.at(point.x) - across, spec.nearestOnly ? height(point) - down : 0),
    );
    const shown = spec.nearestOnly ? [hit] : all.filter((point) => point.x === hit.x);
    const at = x.at(hit.x);
    const rule = svg("path", { d: `M${pixels(at)} ${y.to}V${y.from}`, stroke: "var(--muted)" });
    const place = `${spec.xName || "t"} = ${spec.xNames ? spec.xNames[hit.x] : timeText(hit.x)}`;
    return {
      x: at,
      id: hit.series.id,
      heading: hit.series.detail ? `${place} · ${hit.series.detail}` : place,
      rows: shown
        .sort((a, b) => b.y - a.y)
        .map(({ series, y: value, error }) => ({
          color: series.color,
          label: series.label,
          value: valueText(value, error, series.kind, spec.percent),
        })),
      marks: [rule, ...shown.map((point) => dot(at, height(point), point.series.color))],
    };
  };
}

/**
 * @param {ChartSpec} spec
 * @param {number} width
 * @returns {Drawing}
 */
export function lineChart(spec, width) {
  const beyond = spec.logY ? [] : farAbove(spec.series, spec.focus);
  const held = spec.series.filter((series) => !beyond.includes(series));
  const drawn = held.flatMap((series) => stretches(pointsOf(series, spec), spec).flat());
  const plot = plotFrame(
    width,
    Math.round(Math.min(Math.max(0.56 * width, 250), 400)),
    { domain: horizontalDomain(spec), title: spec.xLabel, log: spec.logX, names: spec.xNames },
    {
      domain: verticalDomain(drawn, spec, 0.05 + 0.08 * beyond.length),
      title: spec.percent ? `${spec.yLabel} (%)` : spec.yLabel,
      log: spec.logY,
      factor: spec.percent ? 100 : 1,
    },
  );
  if (typeof spec.divergedBy === "number") drawDivergence(plot, spec.divergedBy);
  // The first series matters most, and goes on top.
  plot.area.append(...spec.series.map((series) => drawSeries(plot, series, spec)).reverse());
  nameOffScale(plot, beyond, spec);
  if (spec.best) drawBest(plot, spec.best, drawn);
  const stops = [...new Set(drawn.map((point) => plot.x.at(point.x)))].sort((a, b) => a - b);
  return { svg: plot.svg, stops, read: reader(plot, spec) };
}
