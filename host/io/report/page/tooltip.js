// Values under a mouse, a finger or the arrow keys.
import { html, svg } from "./dom.js";

/**
 * Beside the pointer where there is room, and otherwise clear of the plot and the finger.
 * @param {HTMLElement} tip
 * @param {HTMLElement} plot
 * @param {number} x
 */
function placeTip(tip, plot, x) {
  const gap = 14;
  const box = plot.getBoundingClientRect();
  const [width, height] = [tip.offsetWidth, tip.offsetHeight];
  const side = [x + gap, x - gap - width].find((left) => left >= 0 && left + width <= box.width);
  const above = box.top > height && box.top > window.innerHeight - box.bottom;
  const centred = Math.max(Math.min(x - width / 2, box.width - width), 0);
  tip.style.left = `${side === undefined ? centred : side}px`;
  tip.style.top = `${side !== undefined ? 8 : above ? -height : box.height}px`;
}

/** @param {Reading} reading */
function tipContent({ heading, rows }) {
  const lines = rows.map(({ color, label, value }) =>
    html(
      "div",
      { class: "row" },
      html("i", { style: `background: ${color}` }),
      html("span", {}, label),
      html("b", {}, value),
    ),
  );
  return [html("div", { class: "heading" }, heading), ...lines];
}

/**
 * @param {HTMLElement} plot
 * @param {FigureSpec["onRead"]} onRead
 * @returns {(drawing: Drawing) => void} puts a drawing in the plot
 */
export function readablePlot(plot, onRead) {
  const tip = html("div", { class: "tip", role: "status", hidden: "" });
  const marks = svg("g", { "pointer-events": "none" });
  /** @type {Drawing | null} */
  let current = null;
  let stop = -1;

  /** @param {Reading | null} reading */
  const show = (reading) => {
    if (!reading && tip.hidden) return;
    tip.hidden = !reading;
    marks.replaceChildren(...(reading ? reading.marks : []));
    if (onRead) onRead(reading);
    if (!reading) return;
    tip.replaceChildren(...tipContent(reading));
    placeTip(tip, plot, reading.x);
  };
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const box = plot.getBoundingClientRect();
    if (current) show(current.read(event.clientX - box.left, event.clientY - box.top));
  };
  plot.addEventListener("pointermove", follow);
  plot.addEventListener("pointerdown", follow);
  // A lifted finger leaves too, and its values should stay until the next touch.
  plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || show(null));
  plot.addEventListener("pointercancel", () => show(null));
  plot.addEventListener("blur", () => show(null));
  document.addEventListener("pointerdown", () => show(null), { capture: true });
  plot.addEventListener("keydown", (event) => {
    const move = ["ArrowLeft", "", "ArrowRight"].indexOf(event.key) - 1;
    if (event.key === "Escape") show(null);
    if (!current || move < -1 || current.stops.length === 0) return;
    event.preventDefault();
    stop = Math.min(Math.max(stop + move, 0), current.stops.length - 1);
    show(current.read(current.stops[stop], plot.clientHeight / 2));
  });

  return (drawing) => {
    show(null);
    current = drawing;
    drawing.svg.append(marks);
    plot.replaceChildren(drawing.svg, tip);
  };
}
