// The frame of every figure. It is styled by attributes alone, so that a saved copy needs no CSS.
import { pixels, svg } from "./dom.js";
import { compact } from "./format.js";
import { linearScale, logScale } from "./scale.js";

export const FONT = "Helvetica, Arial, sans-serif";
export const FONT_SIZE = 12;

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = `${FONT_SIZE}px ${FONT}`;

/** @param {string} text */
export function textWidth(text) {
  return ruler ? ruler.measureText(text).width : 0.6 * FONT_SIZE * text.length;
}

/**
 * @param {string} text
 * @param {number} width
 */
export function shortened(text, width) {
  if (textWidth(text) <= width) return text;
  const letters = [...text].slice(0, Math.ceil(width / 2));
  while (letters.length > 1 && textWidth(`${letters.join("")}…`) > width) letters.pop();
  return `${letters.join("")}…`;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {string} text
 * @param {import("./dom.js").Attributes} attributes
 */
export function label(x, y, text, attributes = {}) {
  return svg("text", { x, y, fill: "var(--ink)", ...attributes }, text);
}

/**
 * A label that stays legible where lines cross it.
 * @param {number} x
 * @param {number} y
 * @param {string} text
 * @param {import("./dom.js").Attributes} attributes
 */
export function haloed(x, y, text, attributes) {
  const halo = { stroke: "var(--surface)", "stroke-width": 4, "stroke-linejoin": "round" };
  const under = label(x, y, text, { ...attributes, ...halo, "aria-hidden": "true" });
  return [under, label(x, y, text, attributes)];
}

/**
 * @param {number} width
 * @param {number} height
 */
export function canvas(width, height) {
  const viewBox = `0 0 ${pixels(width)} ${pixels(height)}`;
  return svg("svg", { width, height, viewBox, "font-family": FONT, "font-size": FONT_SIZE });
}

/**
 * @typedef {object} Axis
 * @property {Range2} domain
 * @property {string} title
 * @property {boolean} [log]
 * @property {number} [factor] by which ticks are multiplied, as for percentages
 * @property {string[]} [names] of the categories 0, 1, ...
 */

/**
 * @param {Axis} axis
 * @param {Range2} range
 * @param {number} spacing of the ticks, in pixels
 */
function scaleOf(axis, range, spacing) {
  const ticks = Math.max(4.5, Math.abs(range[1] - range[0]) / spacing);
  const scale = (axis.log ? logScale : linearScale)(axis.domain, range, ticks);
  return axis.names ? { ...scale, ticks: axis.names.map((_, index) => index) } : scale;
}

/**
 * @param {Axis} axis
 * @param {number} tick
 */
function tickText(axis, tick) {
  return axis.names ? axis.names[tick] : compact(tick * (axis.factor || 1), 10);
}

/**
 * @param {Axis} axis
 * @param {Scale} x
 * @param {number} bottom
 * @param {number} width of the whole figure
 */
function horizontalTicks(axis, x, bottom, width) {
  const room = Math.max((x.to - x.from) / x.ticks.length - 8, 50);
  let taken = 0;
  return x.ticks.map((tick) => {
    const text = axis.names ? shortened(tickText(axis, tick), room) : tickText(axis, tick);
    const half = textWidth(text) / 2;
    const middle = Math.min(x.at(tick), width - half - 1);
    const fits = middle - half >= taken;
    if (fits) taken = middle + half + 6;
    const style = { "text-anchor": "middle", fill: "var(--muted)" };
    const mark = svg("path", { d: `M${pixels(x.at(tick))} ${bottom}v4`, stroke: "var(--muted)" });
    return svg("g", {}, mark, fits ? label(middle, bottom + 17, text, style) : null);
  });
}

/**
 * @param {number} width
 * @param {number} height
 * @param {Axis} horizontal
 * @param {Axis} vertical
 * @returns {Plot}
 */
export function plotFrame(width, height, horizontal, vertical) {
  const [top, right, bottom] = [12, width - 12, height - 40];
  const y = scaleOf(vertical, [bottom, top], 50);
  // The least margin keeps the frame still while a slider changes the ticks.
  const widths = y.ticks.map((tick) => textWidth(tickText(vertical, tick)));
  const left = 28 + Math.ceil(Math.max(24, ...widths));
  const x = scaleOf(horizontal, [left, right], 80);

  const root = canvas(width, height);
  for (const tick of y.ticks) {
    const style = { "text-anchor": "end", fill: "var(--muted)" };
    root.append(
      svg("path", { d: `M${left} ${pixels(y.at(tick))}H${right}`, stroke: "var(--grid)" }),
      label(left - 7, y.at(tick) + 4, tickText(vertical, tick), style),
    );
  }
  // Frames with one name have one shape, so it does no harm that they share it.
  const clip = `frame-${left}-${Math.round(width)}-${Math.round(height)}`;
  const box = { x: left - 5, y: top - 8, width: right - left + 10, height: bottom - top + 9 };
  const area = svg("g", { "clip-path": `url(#${clip})` });
  const centred = { "text-anchor": "middle" };
  root.append(
    svg("clipPath", { id: clip }, svg("rect", box)),
    svg("path", { d: `M${left} ${bottom}H${right}`, stroke: "var(--muted)" }),
    ...horizontalTicks(horizontal, x, bottom, width),
    label((left + right) / 2, height - 5, shortened(horizontal.title, right - left), centred),
    label(-(top + bottom) / 2, 13, shortened(vertical.title, bottom), {
      ...centred,
      transform: "rotate(-90)",
    }),
    area,
  );
  return { svg: root, area, x, y };
}

/** @param {Range2[]} points in pixels */
export function polyline(points) {
  const near = (/** @type {number} */ value) => pixels(Math.min(Math.max(value, -1e5), 1e5));
  return `M${points.map(([x, y]) => `${near(x)} ${near(y)}`).join("L")}`;
}
