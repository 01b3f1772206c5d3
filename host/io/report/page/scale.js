// From values to pixels, with round ticks.

/**
 * @param {number[]} values
 * @returns {Range2} [Infinity, -Infinity] of none
 */
export function extent(values) {
  return values.reduce(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    /** @type {Range2} */ ([Infinity, -Infinity]),
  );
}

/**
 * 1, 2 or 5 times a power of ten.
 * @param {number} rough
 */
function roundStep(rough) {
  const decade = 10 ** Math.floor(Math.log10(rough));
  const lead = rough / decade;
  return decade * (lead > 7 ? 10 : lead > 3.5 ? 5 : lead > 1.4 ? 2 : 1);
}

/**
 * @param {number} first
 * @param {number} last
 */
function wholeNumbers(first, last) {
  return Array.from({ length: Math.max(last - first + 1, 0) }, (_, i) => first + i);
}

/**
 * @param {Range2} domain
 * @param {Range2} range in pixels
 * @param {number} tickCount roughly
 * @returns {Scale}
 */
export function linearScale([low, high], [from, to], tickCount) {
  if (!Number.isFinite(high - low)) [low, high] = [0, 1];
  if (high - low <= 1e-12 * Math.abs(high) || high - low < 1e-300) {
    const margin = Math.abs(high) > 1e-290 ? Math.abs(high) / 10 : 1;
    [low, high] = [low === 0 ? 0 : low - margin, high + margin];
  }
  const step = roundStep((high - low) / tickCount);
  const ticks = wholeNumbers(Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9));
  return {
    at: (value) => from + ((value - low) / (high - low)) * (to - from),
    valueAt: (pixel) => low + ((pixel - from) / (to - from)) * (high - low),
    ticks: ticks.map((tick) => tick * step),
    from,
    to,
  };
}

/**
 * Values that are not positive lie far beyond the low end.
 * @param {Range2} domain
 * @param {Range2} range in pixels
 * @param {number} tickCount roughly
 * @returns {Scale}
 */
export function logScale([low, high], range, tickCount) {
  if (!(low > 0 && Number.isFinite(high))) [low, high] = [0.1, 1];
  if (high < low * 1.01) [low, high] = [low / 2, high * 2];
  const [first, last] = [Math.log10(low), Math.log10(high)];
  const inner = linearScale([first, last], range, tickCount);
  const stride = Math.ceil((last - first) / (tickCount + 1));
  const leads = 3 * (last - first) <= tickCount + 2 ? [1, 2, 5] : [1];
  const ticks = wholeNumbers(Math.floor(first), Math.ceil(last))
    .filter((power) => power % stride === 0)
    .flatMap((power) => leads.map((lead) => Number(`${lead}e${power}`)))
    .filter((tick) => tick >= low && tick <= high);
  return {
    ...inner,
    at: (value) => inner.at(value > 0 ? Math.log10(value) : first - 3 * (last - first)),
    valueAt: (pixel) => 10 ** inner.valueAt(pixel),
    ticks: ticks.length >= 2 ? ticks : linearScale([low, high], range, tickCount / 2).ticks,
  };
}
