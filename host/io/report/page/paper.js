// A figure as a file of its own: light colours, a fixed width, and its key below it.
import { canvas, label, shortened, textWidth } from "./axes.js";
import { html, svg } from "./dom.js";
import { keyText, sample } from "./strokes.js";

const LINE = 17;
const INDENT = 36;
const PADDING = 8;
// Another machine may show the text in a wider font.
const FONT_ALLOWANCE = 1.1;

/**
 * @param {string} text
 * @param {number} width
 */
function wrapped(text, width) {
  const lines = [""];
  for (const word of text.split(" ")) {
    const joined = `${lines[lines.length - 1]} ${word}`.trim();
    if (joined === word || textWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines.map((line) => shortened(line, width));
}

/**
 * Two entries to a row where both fit.
 * @param {KeyEntry[]} entries
 * @param {number} width
 */
function paperKey(entries, width) {
  const group = svg("g");
  const room = (width - 2 * PADDING) / 2;
  const fitsHalf = (/** @type {KeyEntry} */ entry) =>
    textWidth(keyText(entry)) * FONT_ALLOWANCE + INDENT < room;
  let lines = 0;
  let halfFree = false;
  for (const entry of entries) {
    /** @type {boolean} */
    const beside = halfFree && fitsHalf(entry);
    const x = PADDING + (beside ? room : 0);
    const y = LINE * (beside ? lines : lines + 1);
    const text = wrapped(keyText(entry), (2 * room - INDENT) / FONT_ALLOWANCE);
    group.append(
      sample(entry, x, y - 4),
      ...text.map((line, i) => label(x + INDENT, y + LINE * i, line)),
    );
    if (!beside) lines += text.length;
    halfFree = !beside && fitsHalf(entry);
  }
  return { group, height: LINE * lines + PADDING };
}

/** @param {SVGElement} root */
function useLightColors(root) {
  const probe = document.body.appendChild(html("div", { class: "light" }));
  const palette = getComputedStyle(probe);
  for (const element of root.querySelectorAll("*")) {
    element.removeAttribute("data-series");
    for (const attribute of element.attributes) {
      const variable = /^var\((--[\w-]+)\)$/.exec(attribute.value);
      if (variable) attribute.value = palette.getPropertyValue(variable[1]).trim();
    }
  }
  probe.remove();
}

/** @param {FigureSpec} spec */
function paperSvg(spec) {
  const width = spec.paperWidth || 640;
  const drawing = spec.draw(width).svg;
  const top = Number(drawing.getAttribute("height")) + PADDING;
  const key = paperKey(spec.key(), width);
  key.group.setAttribute("transform", `translate(0 ${top})`);
  const root = canvas(width, top + key.height);
  root.append(
    svg("title", {}, spec.title),
    svg("rect", { width, height: top + key.height, fill: "var(--surface)" }),
    ...drawing.childNodes,
    key.group,
  );
  useLightColors(root);
  // XML forbids these, and a user's name for a column may hold them.
  // eslint-disable-next-line no-control-regex
  const forbidden = /[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
  return `${new XMLSerializer().serializeToString(root).replace(forbidden, "\ufffd")}\n`;
}

/** @param {FigureSpec} spec */
export function saveFigure(spec) {
  const href = URL.createObjectURL(new Blob([paperSvg(spec)], { type: "image/svg+xml" }));
  html("a", { href, download: `${spec.name.replace(/[^\w-]+/g, "_")}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
