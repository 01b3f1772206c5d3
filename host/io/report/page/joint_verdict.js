// What the certificates of several runs say together. Those of one run fail with probability at
// most delta / candidates, and the union bound adds these.
import { html } from "./dom.js";
import { findingsList } from "./summary.js";

const MEANING =
  "A certificate bounds the mean risk of its run's models on unseen rows, if those and the " +
  "table's rows are independent draws from one source.";
const GROUPED = " Where rows are grouped, the groups are those draws, and each counts once.";
const UNLIKE =
  "The runs differ in their data or their risk. Each certificate holds for its own problem, so " +
  "the least may only mark the easiest one. ";
const DOUBT = "Rely on no other certificate for the same data until the cause is known.";
const REACHED = "setting that your search could have reached";

/**
 * The runs' findings, each text once. A run's errors by class are on its own page.
 * @param {Run[]} runs
 */
function jointFindings(runs) {
  /** @type {Map<string, {kind: string, names: string[]}>} */
  const byText = new Map();
  for (const { name, result } of runs) {
    for (const { kind, text } of result.findings) {
      if (kind === "class_errors") continue;
      const entry = byText.get(text) || { kind, names: [] };
      entry.names.push(name);
      byText.set(text, entry);
    }
  }
  const whose = (/** @type {string[]} */ names) => {
    if (names.length === runs.length) return "";
    return names.length > 3 ? `${names.length} runs: ` : `${names.join(", ")}: `;
  };
  return [...byText].map(([text, { kind, names }]) => ({ kind, text: whose(names) + text }));
}

/**
 * @param {Run[]} runs
 * @param {string} sentence
 * @param {string} caveat
 * @param {boolean} earned
 */
function verdictCard(runs, sentence, caveat, earned) {
  const refuted = runs.filter((run) => run.verdict.refuted).length;
  const alarm = `Labelled rows refute the certificate of ${refuted} of the ${runs.length} runs.`;
  return html(
    "section",
    { class: `card verdict ${refuted > 0 ? "refuted" : earned ? "earned" : "unearned"}` },
    html("p", { class: "sentence" }, refuted > 0 ? alarm : sentence),
    html("p", { class: "caveat" }, refuted > 0 ? DOUBT : caveat),
    findingsList(jointFindings(runs)),
  );
}

/** @param {Run[]} runs */
export function jointVerdict(runs) {
  const ranked = runs
    .filter((run) => run.verdict.certificate !== null)
    .sort((a, b) => Number(a.verdict.certificate) - Number(b.verdict.certificate));
  const below = ranked.length;
  if (below === 0) {
    return verdictCard(runs, "Nothing is guaranteed.", "No run has a certificate below 1.", false);
  }
  const tried = runs.map((run) => run.result).filter(({ kinds }) => kinds.certificate);
  const failure = tried.reduce((sum, result) => sum + result.delta / result.candidates, 0);
  const paid = failure <= Math.max(...tried.map((result) => result.delta)) * (1 + 1e-9);
  // Rounded down, but not for the rounding of the sum itself.
  const confidence = Math.min(Math.floor((1 - failure) * 1e6 + 1e-6) / 1e4, 99.9999);

  const count =
    below === runs.length
      ? `Each of the ${below} runs has`
      : `${below} of the ${runs.length} runs ${below === 1 ? "has" : "have"}`;
  const together =
    confidence > 0
      ? `Together, the certificates hold with ${paid ? "" : "only "}${confidence} % confidence.`
      : "Each holds alone, but together they carry no confidence.";
  const picking = paid
    ? `The least is ${ranked[0].verdict.figure}, of ${ranked[0].name}. It may be picked, ` +
      `if --candidates counted every ${REACHED}.`
    : `To report the least, repeat each run with --candidates ${tried.length} or more: ` +
      `one for every ${REACHED}.`;
  const unlike = new Set(tried.map((result) => result.problem)).size > 1 ? UNLIKE : "";
  const grouped = tried.some((result) => result.independent_draws < result.certified_rows);
  const caveat = `${picking} ${unlike}${MEANING}${grouped ? GROUPED : ""}`;
  return verdictCard(runs, `${count} a certificate below 1. ${together}`, caveat, paid);
}
