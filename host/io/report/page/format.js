// Numbers as a person reads them.

/**
 * @param {number | null} value
 * @returns {value is number}
 */
export function isFiniteNumber(value) {
  return Number.isFinite(value);
}

/** @param {number} value */
export function compact(value, digits = 4) {
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const text = size !== 0 && (size < 1e-4 || size >= 1e6) ? rounded.toExponential() : `${rounded}`;
  return text.replace("e+", "e").replace(/-/g, "−");
}

/** @param {number} time */
export function timeText(time) {
  return compact(time, 6);
}

/** @param {number} count */
export function withCommas(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percentText(share, digits = 3) {
  return `${compact(100 * share, digits)}\u00a0%`;
}

/**
 * A bound must not read lower than it is.
 * @param {number} bound
 * @param {boolean} percent
 */
function certifiedText(bound, percent) {
  const up = Math.ceil(bound * 1e4) / 1e4;
  if (percent) return `${(100 * up).toFixed(2)}\u00a0%`;
  if (bound >= 1e-3 && bound < 1e6) return up.toFixed(4);
  if (bound <= 1e-300) return bound <= 0 ? "0" : compact(1e-300);
  const unit = 10 ** (Math.floor(Math.log10(bound)) - 3);
  return compact(Math.ceil(bound / unit) * unit);
}

/**
 * Both to the error's second digit, where that is plain to read and the page has the digits.
 * @param {number} value
 * @param {number} error
 */
function withError(value, error) {
  const decimals = Math.max(1 - Math.floor(Math.log10(error)), 0);
  const size = Math.max(Math.abs(value), error);
  if (decimals > 6 || size * 10 ** decimals >= 1e6) {
    return `${compact(value, 6)} ± ${compact(error, 2)}`;
  }
  const rounded = Number(value.toFixed(decimals)); // which drops the sign of a zero
  return `${rounded.toFixed(decimals).replace("-", "−")} ± ${error.toFixed(decimals)}`;
}

/**
 * @param {number} value
 * @param {number | null} error one standard error
 * @param {Kind} kind
 * @param {boolean} percent
 */
export function valueText(value, error, kind, percent) {
  if (!Number.isFinite(value)) return compact(value);
  if (kind === "certified") return certifiedText(value, percent);
  if (!percent) return error ? withError(value, error) : compact(value);
  if (error) return `${withError(100 * value, 100 * error)}\u00a0%`;
  const usual = value >= 1e-3 && value <= 1;
  return usual ? `${(100 * value).toFixed(2)}\u00a0%` : percentText(value, 4);
}

/**
 * @param {unknown} setting
 * @returns {string} empty for one that is not set
 */
export function settingText(setting) {
  if (setting === null || setting === undefined) return "";
  if (Array.isArray(setting)) return setting.map(settingText).join(", ");
  if (typeof setting === "number") {
    return Number.isInteger(setting) ? `${setting}` : compact(setting, 6);
  }
  return typeof setting === "string" ? setting : JSON.stringify(setting);
}
