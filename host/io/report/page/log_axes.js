// Which axes start as logarithmic. The reader can switch each.
import { peakOf } from "./chart_points.js";
import { seriesOf } from "./columns.js";
import { isFiniteNumber } from "./format.js";

/**
 * Whether a linear axis would squeeze most times, or most of the training, against its start.
 * @param {Run} run
 */
export function wantsLogTime(run) {
  const { times } = run;
  const early = times.filter((time) => time < times[times.length - 1] / 40).length;
  if (early < 4) return false;
  const series = seriesOf(run, "train_risk");
  const risks = series ? series.y.filter(isFiniteNumber) : [];
  const last = risks[risks.length - 1];
  return 2 * early > times.length || Math.abs(risks[early] - last) < (risks[0] - last) / 10;
}

/**
 * Whether a linear axis would flatten most curves, or much of one.
 * @param {Series[]} all
 */
export function wantsLogValues(all) {
  const rising = (/** @type {number[]} */ values) => values.sort((a, b) => a - b);
  const peaks = rising(all.map(peakOf).filter((peak) => peak > 0));
  const values = rising(all.flatMap(({ y }) => y.filter(isFiniteNumber).filter((v) => v > 0)));
  const top = peaks[peaks.length - 1];
  const quartile = values[Math.floor(values.length / 4)];
  return top > 6 * peaks[Math.floor((peaks.length - 1) / 2)] || top > 1000 * quartile;
}
