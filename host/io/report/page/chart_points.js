// Which points of a chart are drawn, and the ranges of its axes.
import { isFiniteNumber } from "./format.js";
import { extent } from "./scale.js";

/** @typedef {{x: number, y: number, error: number}} Point */

export const BAND = 2;
const FAR_ABOVE = 5;

/**
 * Those with a value, which may be infinite.
 * @param {Series} series
 * @param {ChartSpec} spec
 * @returns {(Point | null)[]}
 */
export function pointsOf(series, spec) {
  return series.y.map((y, i) => {
    const error = series.errors && series.errors[i];
    if (y === null || (spec.logX && series.x[i] <= 0)) return null;
    return { x: series.x[i], y, error: isFiniteNumber(error) ? error : 0 };
  });
}

/**
 * Runs of finite points: a line never bridges a gap.
 * @param {(Point | null)[]} points
 * @param {ChartSpec} spec
 */
export function stretches(points, spec) {
  /** @type {Point[][]} */
  const found = [[]];
  for (const point of points) {
    const drawn = point && Number.isFinite(point.y) && (!spec.logY || point.y > 0);
    if (point && drawn) found[found.length - 1].push(point);
    else found.push([]);
  }
  return found.filter((stretch) => stretch.length > 0);
}

/**
 * Values lost in their own noise, or a start from nearly nothing, would add decades that show
 * nothing. At least half of the points are in, whatever their noise.
 * @param {Point[]} points
 * @returns {Range2}
 */
function logDomain(points) {
  const values = points.map((point) => point.y).sort((a, b) => a - b);
  const [median, high] = [values[Math.floor((values.length - 1) / 2)], values[values.length - 1]];
  const least = (/** @type {Point[]} */ some) => extent([median, ...some.map(({ y }) => y)])[0];
  const clear = points.filter((point) => point.y > BAND * point.error);
  const later = least(clear.filter((point) => point.x > 0));
  const low = later > 30 * least(clear) && high < 1e6 * later ? later : least(clear);
  const margin = Math.max(high / low, 2) ** 0.05;
  return [low / margin, high * margin];
}

/**
 * @param {Point[]} points
 * @param {ChartSpec} spec
 * @param {number} headroom as a share of a linear axis
 * @returns {Range2}
 */
export function verticalDomain(points, spec, headroom) {
  if (spec.logY) return logDomain(points);
  const reach = spec.crowded ? 0 : BAND;
  const [least, most] = extent([0, ...points.map((point) => point.y)]);
  const [low, high] = extent(points.flatMap((p) => [p.y - reach * p.error, p.y + reach * p.error]));
  if (spec.xName) return [low - headroom * (high - low), high + headroom * (high - low)];
  const span = Math.max(high, most) - least;
  return [least < 0 ? low - 0.03 * span : 0, Math.max(high, most) + headroom * span];
}

/**
 * @param {ChartSpec} spec
 * @returns {Range2}
 */
export function horizontalDomain(spec) {
  const all = spec.series.flatMap((series) => series.x);
  const [low, high] = extent(all.filter((x) => x > 0 || !spec.logX));
  if (spec.xNames) return [-0.5, spec.xNames.length - 0.5];
  if (!spec.xName) return [low, high];
  const margin = spec.logX ? (high / low) ** 0.05 : 0.05 * (high - low);
  return spec.logX ? [low / margin, high * margin] : [low - margin, high + margin];
}

/** @param {Series} series */
export function peakOf(series) {
  return extent(series.y.filter(isFiniteNumber))[1];
}

/**
 * The curves that would flatten the one in focus, if a linear axis had to hold them.
 * @param {Series[]} all
 * @param {string | undefined} focus
 */
export function farAbove(all, focus) {
  const chosen = all.find((series) => series.label === focus);
  const size = chosen ? extent(chosen.y.filter(isFiniteNumber).map(Math.abs))[1] : 0;
  return all.filter((series) => size > 0 && peakOf(series) > FAR_ABOVE * size);
}
