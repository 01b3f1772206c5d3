// A line's stroke tells its kind, so that the kind survives a print in grey.
import { html, svg } from "./dom.js";

/** @typedef {{width: number, dash: string, tag: string, heading: string, says: string}} Style */

/** @type {Record<Kind, Style>} */
export const KINDS = {
  certified: {
    width: 2.8,
    dash: "none",
    tag: "certified",
    heading: "Certified bounds",
    says: "Monte Carlo error included",
  },
  estimated: {
    width: 2,
    dash: "9 4",
    tag: "estimated bound",
    heading: "Estimated bounds",
    says: "known up to a standard error",
  },
  conditional: {
    width: 1.8,
    dash: "7 4 1 4",
    tag: "conditional",
    heading: "Conditional bounds",
    says: "true only on their condition",
  },
  approximate: {
    width: 1.3,
    dash: "none",
    tag: "estimate",
    heading: "Estimates of the true KL",
    says: "no guarantee",
  },
  measured: { width: 1.6, dash: "none", tag: "", heading: "Measured", says: "means over chains" },
};

/**
 * @param {string} d
 * @param {KeyEntry} entry
 */
export function stroke(d, entry, thinness = 1) {
  return svg("path", {
    d,
    fill: "none",
    stroke: entry.color,
    "stroke-width": KINDS[entry.kind].width * thinness,
    "stroke-dasharray": KINDS[entry.kind].dash,
    "stroke-linejoin": "round",
  });
}

/**
 * @param {number} cx
 * @param {number} cy
 * @param {string} color
 */
export function dot(cx, cy, color, r = 4) {
  return svg("circle", { cx, cy, r, fill: color, stroke: "var(--surface)", "stroke-width": r / 3 });
}

/**
 * 28 pixels wide, from (x, y) at its left middle.
 * @param {KeyEntry} entry
 * @param {number} x
 * @param {number} y
 */
export function sample(entry, x, y) {
  if (entry.filled) return svg("rect", { x, y: y - 5, width: 28, height: 10, fill: entry.color });
  const marker = entry.kind === "approximate" ? dot(x + 14, y, entry.color, 3) : null;
  return svg("g", {}, stroke(`M${x} ${y}h28`, entry), marker);
}

/** @param {KeyEntry} entry */
export function swatch(entry) {
  const size = { width: 28, height: 12, class: "swatch", "aria-hidden": "true" };
  return svg("svg", size, sample(entry, 0, 6));
}

/** @param {Kind} kind */
export function kindBadge(kind) {
  return html("span", { class: `badge ${kind}` }, KINDS[kind].tag || kind);
}

/**
 * An entry's name with its kind and condition.
 * @param {KeyEntry} entry
 */
export function keyText({ label, kind, condition }) {
  const { tag } = KINDS[kind];
  return tag ? `${label} (${tag}${condition ? `: ${condition}` : ""})` : label;
}

/** @param {KeyEntry[]} entries */
export function plainKey(entries) {
  return entries.map((entry) => html("span", {}, swatch(entry), keyText(entry)));
}
