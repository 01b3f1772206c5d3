// A card with a plot, its controls and its legend. The plot is drawn at the width that it has, so
// that text is as large on a phone as on a laptop.
import { button } from "./controls.js";
import { html } from "./dom.js";
import { saveFigure } from "./paper.js";
import { readablePlot } from "./tooltip.js";

/**
 * @param {FigureSpec} spec
 * @returns {Figure}
 */
export function figure(spec) {
  const plot = html("div", { class: "plot", tabindex: 0, role: "group", "aria-label": spec.title });
  const put = readablePlot(plot, spec.onRead);
  let width = 0;
  const redraw = () => {
    if (width > 0) put(spec.draw(width));
  };
  // Drawing within the observer would change the size that it is reporting.
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (plot.clientWidth === width) return;
      width = plot.clientWidth;
      redraw();
    }),
  ).observe(plot);

  const save = button("Save SVG", () => saveFigure(spec), "save");
  const tools = html("div", { class: "tools" }, ...(spec.controls || []), save);
  const element = html(
    "figure",
    { class: "card", "data-figure": spec.name },
    html("header", {}, html("h3", {}, spec.title), tools),
    html("div", { class: "body" }, plot, spec.legend || null),
    spec.caption ? html("figcaption", {}, spec.caption) : null,
  );
  return { element, redraw };
}
