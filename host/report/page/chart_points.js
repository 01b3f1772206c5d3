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
 * @param {Point[]} points
 * @param {ChartSpec} spec
 * @param {number} headroom as a share of a linear axis
 * @returns {Range2}
 */
export function verticalDomain(points, spec, headroom) {
  if (spec.logY) {
    // Values lost in their own noise would add decades that show nothing.
    const clear = points.filter((point) => point.y > BAND * point.error);
    const [low, high] = extent((clear.length > 0 ? clear : points).map((point) => point.y));
    // So would a start from nearly nothing.
    const later = extent(clear.filter((point) => point.x > 0).map((point) => point.y))[0];
    const floor = Number.isFinite(later) && later > 30 * low ? later : low;
    const margin = Math.max(high / floor, 2) ** 0.05;
    return [floor / margin, high * margin];
  }
  const reach = spec.noBands ? 0 : BAND;
  const [least, most] = extent([0, ...points.map((point) => point.y)]);
  const [low, high] = extent(points.flatMap((p) => [p.y - reach * p.error, p.y + reach * p.error]));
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
  if (!chosen || !(peakOf(chosen) > 0)) return [];
  return all.filter((series) => peakOf(series) > FAR_ABOVE * peakOf(chosen));
}
