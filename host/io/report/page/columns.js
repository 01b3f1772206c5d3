// What each column of curves.csv is. One that is not listed here still gets a figure.
import { lookUp } from "./dom.js";
import { valueText } from "./format.js";

export const DISCRETE = "_discrete";

// In the order of the legends. A column has its colour in every figure.
/** @type {Record<string, [color: string, meaning: string]>} */
const CATALOGUE = {
  certificate: ["teal", "mean true risk of the certified models"],
  certificate_law: ["purple", "expected true risk of a fresh training run"],
  certificate_kept: ["gold", "mean true risk of the models in samples.npy"],
  certificate_single: ["pink", "true risk of the first chain's model"],
  test_risk: ["orange", "risk on the test rows"],
  true_risk: ["red", "risk under the law that drew the rows"],
  train_risk: ["blue", "risk on the certified rows"],
  kl_sharp: ["blue", "the hypercontractive recursion"],
  kl_path: ["teal", "the mean ledger, which the certificate uses"],
  kl_sgld: ["purple", "Theorem 12"],
  kl_noisy: ["blue", "Corollary 11"],
  kl_uniform: ["olive", "from the bound on the gradient"],
  kl_infinity: ["olive", "from the bound on the loss"],
  kl_sgd: ["blue", "Theorem 14"],
  kl_wasserstein: ["cyan", "Proposition 13"],
  kl_temperature: ["pink", "β times the fall of the loss"],
  kl_untrained: ["slate", "β times the first loss"],
  kl_exact: ["ink", "the known law of least squares"],
  kl_gaussian: ["orange", "a Gaussian fit: from below"],
  kl_binned: ["gold", "the histograms: from below"],
  kl_knn: ["red", "nearest neighbours: from either side"],
  kl_mixture_lower: ["brown", "the last steps' mixture: from below"],
  kl_mixture_upper: ["lime", "the last steps' mixture: from above, on average"],
  gap_bound: ["blue", "Theorem 2, with the leading KL bound"],
  gap_untrained: ["slate", "Theorem 2, with kl_untrained"],
  gap: ["orange", "test risk less training risk"],
  order_mou: ["purple", "Mou et al."],
  order_li: ["pink", "Li et al."],
  order_futami: ["gold", "Futami and Fujisawa"],
  order_harel: ["cyan", "Harel et al."],
  gap_envelope: ["teal", "Theorem 3: bounds the size of the difference"],
  gap_difference: ["orange", "the discrete clock's gap less the Poisson clock's"],
  train_loss: ["blue", "Training loss"],
  grad_sq: ["purple", "Squared gradient"],
  weight_sq: ["teal", "Squared weights"],
  acceptance: ["orange", "Acceptance rate"],
  log_evidence: ["teal", "Log evidence along the ramp"],
  ramp_waste: ["pink", "Nats that a slower ramp would save"],
  step_heat: ["red", "Nats of heat from the steps"],
  nested_rhat: ["purple", "Nested R-hat (about 1.12 once mixed)"],
  chosen_ledger: ["teal", "The chosen model's ledger"],
  chosen_chain: ["slate", "The chosen chain"],
};

/** @param {string} name */
export function withoutClock(name) {
  return name.endsWith(DISCRETE) ? name.slice(0, -DISCRETE.length) : name;
}

/** @param {string} name */
export function meaningOf(name) {
  return (lookUp(CATALOGUE, withoutClock(name)) || ["", ""])[1];
}

/** @param {string} name */
export function isRisk(name) {
  return /^(certificate|(train|test|true)_risk)/.test(name);
}

/**
 * Whether the column is in the units of an error rate.
 * @param {Run} run
 * @param {string} name
 */
export function isPercent(run, name) {
  return run.verdict.isErrorRate && (isRisk(name) || /^(gap|order_)/.test(name));
}

/**
 * The columns of the run's first clock, in the catalogue's order.
 * @param {Run} run
 */
export function columnNames(run) {
  const names = run.columns.map((column) => column.name).filter((n) => n === withoutClock(n));
  const listed = Object.keys(CATALOGUE).filter((name) => names.includes(name));
  return [...new Set([...listed, ...names])];
}

/**
 * @param {Result} result
 * @param {string} name
 * @returns {Kind}
 */
function kindOf(result, name) {
  if (result.kl_estimates.includes(withoutClock(name))) return "approximate";
  const kind = lookUp(result.kinds, name);
  if (kind === undefined) return "measured";
  // A kind that this page does not know earns no trust.
  return kind === "certified" || kind === "estimated" ? kind : "conditional";
}

/**
 * @param {Run} run
 * @param {string} name
 * @returns {Series | null}
 */
export function seriesOf(run, name) {
  const column = run.columns.find((candidate) => candidate.name === name);
  if (!column) return null;
  const kind = kindOf(run.result, name);
  return {
    label: name,
    color: `var(--${(lookUp(CATALOGUE, withoutClock(name)) || ["slate"])[0]})`,
    kind,
    condition: (kind === "conditional" && lookUp(run.result.conditions, name)) || "",
    x: run.times,
    y: column.values,
    errors: column.errors,
  };
}

/**
 * @param {Run} run
 * @param {string} name
 * @param {number} index of a time
 */
export function cellOf(run, name, index) {
  const series = seriesOf(run, name);
  const value = series && series.y[index];
  if (!series || typeof value !== "number") return null;
  const error = series.errors && series.errors[index];
  const text = (/** @type {number | null} */ spread) =>
    valueText(value, spread, series.kind, isPercent(run, name));
  return { series, value, error, text: text(error), shortText: text(null) };
}
