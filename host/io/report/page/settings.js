// What was run, and how to run it again.
import { button } from "./controls.js";
import { html, section } from "./dom.js";
import { compact, settingText, withCommas } from "./format.js";
import { definitions } from "./tables.js";

/** @param {string} command */
function commandCard(command) {
  // Each word is kept whole, since a line that broke after a hyphen would mislead.
  const words = command.split(/( )/).map((word) => (word === " " ? word : html("span", {}, word)));
  const text = html("pre", { class: "command" }, ...words);
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    } catch (refusal) {
      const selection = getSelection();
      if (selection) selection.selectAllChildren(text);
      copy.textContent = "Selected";
    }
  });
  const note =
    "From the folder where it first ran, with the same files, build and instruction set, " +
    "this gives the same curves.csv.";
  return html(
    "div",
    { class: "card" },
    html("header", {}, html("h3", {}, "Repeat this run"), html("div", { class: "tools" }, copy)),
    text,
    html("p", { class: "note" }, note),
  );
}

/**
 * Those that are set, under their options' names.
 * @param {Record<string, unknown>} settings
 * @returns {[string, string][]}
 */
export function settingEntries(settings) {
  return Object.keys(settings)
    .filter((key) => settings[key] !== false && settingText(settings[key]) !== "")
    .map((key) => [optionName(key), settingText(settings[key])]);
}

/** @param {string} key */
export function optionName(key) {
  return key.replace(/_/g, "-");
}

/**
 * @param {string} title
 * @param {[string, string][]} entries
 */
export function settingsCard(title, entries) {
  return html("div", { class: "card" }, html("h3", {}, title), definitions(entries, "settings"));
}

/** @param {Run} run */
export function settingsSection({ result }) {
  /** @type {[string, string][]} */
  const facts = [
    ["certified rows", withCommas(result.certified_rows)],
    ["independent draws among them", withCommas(result.independent_draws)],
    ["prior rows", withCommas(result.prior_rows)],
    ["test rows", withCommas(result.test_rows)],
    ["classes", result.classes.join(", ")],
    ["parameters", withCommas(result.dimension)],
    ["device", result.device_name],
    ["chain-steps", compact(result.chain_steps, 3)],
    ["seconds", compact(result.seconds, 3)],
    ["shoal", `${result.version} (${result.commit})`],
  ];
  return section(
    "Settings",
    result.command ? commandCard(result.command) : null,
    settingsCard("Options, with defaults resolved", settingEntries(result.settings)),
    settingsCard("Data and machine", facts.filter(([, text]) => text !== "")),
  );
}
