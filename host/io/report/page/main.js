import { gapSection, klSection, riskSection, trainingSection } from "./curves.js";
import { densitySection } from "./densities.js";
import { html } from "./dom.js";
import { overlay } from "./overlay.js";
import { settingsSection } from "./settings.js";
import { runTitle, summary } from "./summary.js";
import { boundsSection } from "./tables.js";

const SOURCES =
  "Theorems are numbered as in Dupuis, Haddouche, Deligiannidis and Şimşekli, arXiv 2502.07584, " +
  "version 1. kl_sharp and the certificates are proved in shoal's manual, and have not been peer " +
  "reviewed.";

/**
 * @param {Run} run
 * @param {Densities | null} densities
 */
function singleRun(run, densities) {
  // It has one model at one time, and so no curves.
  if (run.result.hold_out) return [...summary(run), settingsSection(run)];
  return [
    ...summary(run),
    riskSection(run),
    klSection(run),
    densitySection(run, densities),
    gapSection(run),
    trainingSection(run),
    boundsSection(run),
    settingsSection(run),
    html("footer", {}, SOURCES),
  ];
}

const [dataElement, fallback] = ["data", "fallback"].map((id) => document.getElementById(id));
if (dataElement && fallback) {
  /** @type {Page} */
  const page = JSON.parse(dataElement.textContent || "");
  const parts = page.overlay
    ? overlay(page.runs, page.commonTime || null)
    : singleRun(page.runs[0], page.densities);
  document.title = `shoal: ${page.overlay ? "runs compared" : runTitle(page.runs[0])}`;
  fallback.replaceWith(...parts.flatMap((part) => part || []));
}
