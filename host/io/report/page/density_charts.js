// The chains' law at one time: along one axis, and in the plane of two.
// The box spans the prior's middle 95 % along each axis, so it holds less than 95 % of the prior. A
// dotted ring marks chains too close together to see without Zoom.
import { plotFrame, polyline } from "./axes.js";
import { pixels, svg } from "./dom.js";
import { compact, isFiniteNumber, percentText, withCommas } from "./format.js";
import { extent } from "./scale.js";

/** @typedef {{name: string, marginal: Marginal, domain: Range2, priors: Numbers[]}} AxisView */

export const CHAINS_COLOR = "var(--blue)";
export const PRIOR_COLOR = "var(--orange)";
const SHADES = 25;

/** @param {number[]} values */
function total(values) {
  return values.reduce((sum, value) => sum + value, 0);
}

/** @param {Marginal} marginal */
function chainsIn({ counts, outside }) {
  return Math.max(total(counts) + total(outside), 1);
}

/**
 * @param {Range2} range
 * @param {number} share of the way through it
 */
function along([low, high], share) {
  return low + share * (high - low);
}

/** @param {Range2} range */
export function isRange([low, high]) {
  return isFiniteNumber(low) && isFiniteNumber(high) && low < high;
}

/**
 * The part of the range whose bins hold chains, with a bin to spare for a pair's wider cells.
 * @param {Marginal} marginal
 * @returns {Range2}
 */
export function occupiedRange({ range, counts }) {
  const [first, last] = extent(counts.flatMap((count, bin) => (count > 0 ? [bin] : [])));
  if (!isRange(range) || first > last) return range;
  return [along(range, (first - 1) / counts.length), along(range, (last + 2) / counts.length)];
}

/**
 * The prior's density as points, or none where it is not known.
 * @param {Marginal} marginal
 * @param {Numbers[]} priors
 * @returns {Range2[]}
 */
export function priorPoints({ priorRange, priorCurve }, priors) {
  const curve = priors[priorCurve].filter(isFiniteNumber);
  if (curve.length < priors[priorCurve].length || !isRange(priorRange)) return [];
  return curve.map((density, i) => [along(priorRange, i / (curve.length - 1)), density]);
}

/**
 * @param {Marginal} marginal
 * @returns {number[]} by bin
 */
export function chainDensities(marginal) {
  const { range, counts } = marginal;
  const perChain = counts.length / (range[1] - range[0]) / chainsIn(marginal);
  return isRange(range) ? counts.map((count) => count * perChain) : [];
}

/**
 * @param {Range2} range
 * @param {number} bins
 * @param {Scale} scale
 * @param {number} pixel
 */
function binAt(range, bins, scale, pixel) {
  const index = Math.floor(((scale.valueAt(pixel) - range[0]) / (range[1] - range[0])) * bins);
  if (!(index >= 0 && index < bins)) return null;
  const [low, high] = [along(range, index / bins), along(range, (index + 1) / bins)];
  const digits = Math.min(2 + Math.ceil(Math.log10(1 + Math.abs(low) / (high - low))), 12);
  const [from, to] = extent([scale.at(low), scale.at(high)]);
  return { index, from, to, text: `${compact(low, digits)} to ${compact(high, digits)}` };
}

/**
 * @param {Range2} range
 * @param {number} bins
 * @param {Scale} scale
 */
function binMiddles(range, bins, scale) {
  const middles = Array.from({ length: bins }, (_, i) => scale.at(along(range, (i + 0.5) / bins)));
  return isRange(range) ? middles : [];
}

/**
 * @param {number} count
 * @param {Marginal} marginal
 */
function chainsRow(count, marginal, label = "chains") {
  const value = `${percentText(count / chainsIn(marginal))} (${withCommas(count)})`;
  return { color: CHAINS_COLOR, label, value };
}

/**
 * @param {AxisView} view
 * @param {number} top of the density axis
 * @param {number} width
 * @returns {Drawing}
 */
export function marginalChart({ name, marginal, domain, priors }, top, width) {
  const height = Math.round(Math.min(Math.max(0.5 * width, 175), 280));
  const horizontal = { domain, title: name };
  const plot = plotFrame(width, height, horizontal, { domain: [0, top], title: "density" });
  const { x, y, area } = plot;
  const { range, counts } = marginal;
  /** @type {(points: Range2[]) => string} */
  const path = (points) => polyline(points.map(([at, density]) => [x.at(at), y.at(density)]));
  /** @type {(points: Range2[], ends: Range2, color: string, opacity: number) => void} */
  const fill = (points, [low, high], color, opacity) => {
    if (points.length === 0) return;
    const d = path([[low, 0], ...points, [high, 0]]);
    const outline = { stroke: color, "stroke-width": 1.4, "stroke-linejoin": "round" };
    area.append(svg("path", { d, fill: color, "fill-opacity": opacity, ...outline }));
  };
  const steps = chainDensities(marginal).flatMap((density, i) =>
    [i, i + 1].map((edge) => /** @type {Range2} */ ([along(range, edge / counts.length), density])),
  );
  fill(priorPoints(marginal, priors), marginal.priorRange, PRIOR_COLOR, 0.08);
  fill(steps, range, CHAINS_COLOR, 0.35);

  /** @type {Drawing["read"]} */
  const read = (across) => {
    const bin = binAt(range, counts.length, x, across);
    if (!bin) return null;
    const mass = priors[marginal.priorMass][bin.index];
    const rows = [chainsRow(counts[bin.index], marginal)];
    if (mass !== null) rows.push({ color: PRIOR_COLOR, label: "prior", value: percentText(mass) });
    const outside = total(marginal.outside);
    if (outside > 0) rows.push(chainsRow(outside, marginal, "outside all bins"));
    const box = { x: bin.from, y: y.to, width: bin.to - bin.from, height: y.from - y.to };
    const mark = svg("rect", { ...box, fill: "var(--ink)", "fill-opacity": 0.2 });
    return { x: across, heading: bin.text, rows, marks: [mark] };
  };
  return { svg: plot.svg, stops: binMiddles(range, counts.length, x), read };
}

/**
 * Where the middle 95 % of the prior lies.
 * @param {AxisView} view
 * @returns {Range2 | null}
 */
function priorInterval({ marginal, priors }) {
  const points = priorPoints(marginal, priors);
  const masses = points.slice(1).map(([, density], i) => density + points[i][1]);
  if (!(total(masses) > 0)) return null;
  const quantile = (/** @type {number} */ share) => {
    let [left, i] = [share * total(masses), 0];
    while (left > masses[i]) left -= masses[i++];
    return along([points[i][0], points[i + 1][0]], left / masses[i]);
  };
  return [quantile(0.025), quantile(0.975)];
}

/**
 * One path for each shade, which keeps a saved figure small.
 * @param {Plot} plot
 * @param {AxisView[]} views
 * @param {number[]} counts
 */
function shadedCells({ x, y }, [first, second], counts) {
  const bins = Math.sqrt(counts.length);
  const most = extent(counts)[1];
  const paths = Array.from({ length: SHADES + 1 }, () => "");
  const across = (/** @type {number} */ i) => pixels(x.at(along(first.marginal.range, i / bins)));
  const down = (/** @type {number} */ j) => pixels(y.at(along(second.marginal.range, j / bins)));
  counts.forEach((count, cell) => {
    const [i, j] = [Math.floor(cell / bins), cell % bins];
    if (!(count > 0)) return;
    const box = `M${across(i)} ${down(j)}H${across(i + 1)}V${down(j + 1)}H${across(i)}z`;
    paths[Math.ceil(SHADES * (count / most))] += box;
  });
  const style = { fill: CHAINS_COLOR, "shape-rendering": "crispEdges" };
  return paths.flatMap((d, shade) =>
    d ? [svg("path", { d, ...style, "fill-opacity": shade / SHADES })] : [],
  );
}

/**
 * Chains far narrower than the prior would cover a pixel, or none.
 * @param {Plot} plot
 * @param {AxisView[]} views
 */
function ringIfTiny({ x, y }, [first, second]) {
  const [left, right] = occupiedRange(first.marginal).map(x.at);
  const [bottom, top] = occupiedRange(second.marginal).map(y.at);
  const ring = { cx: (left + right) / 2, cy: (top + bottom) / 2, r: 16, fill: "none" };
  const tiny = Math.max(right - left, bottom - top) < 1.5 * ring.r;
  return tiny ? [svg("circle", { ...ring, stroke: CHAINS_COLOR, "stroke-dasharray": "2 3" })] : [];
}

/**
 * @param {AxisView[]} views of the two axes
 * @param {number[]} counts
 * @param {number} width
 * @returns {Drawing}
 */
export function pairChart(views, counts, width) {
  const [first, second] = views;
  const [horizontal, vertical] = views.map(({ domain, name }) => ({ domain, title: name }));
  const plot = plotFrame(width, Math.min(width - 12, 400), horizontal, vertical);
  const { x, y, area } = plot;
  const bins = Math.sqrt(counts.length);
  if (views.every((view) => isRange(view.marginal.range))) {
    area.append(...shadedCells(plot, views, counts), ...ringIfTiny(plot, views));
  }
  const [wide, tall] = views.map(priorInterval);
  if (wide && tall) {
    const corners = [[0, 0], [1, 0], [1, 1], [0, 1]];
    const d = `${polyline(corners.map(([i, j]) => [x.at(wide[i]), y.at(tall[j])]))}Z`;
    area.append(svg("path", { d, fill: "none", stroke: PRIOR_COLOR, "stroke-width": 1.4 }));
  }

  /** @type {Drawing["read"]} */
  const read = (across, down) => {
    const column = binAt(first.marginal.range, bins, x, across);
    const row = binAt(second.marginal.range, bins, y, down);
    if (!column || !row) return null;
    const size = { width: column.to - column.from, height: row.to - row.from };
    const box = { x: column.from, y: row.from, ...size };
    return {
      x: across,
      heading: `${column.text}, ${row.text}`,
      rows: [chainsRow(counts[column.index * bins + row.index], first.marginal)],
      marks: [svg("rect", { ...box, fill: "none", stroke: "var(--ink)" })],
    };
  };
  return { svg: plot.svg, stops: binMiddles(first.marginal.range, bins, x), read };
}
