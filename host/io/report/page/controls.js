import { html } from "./dom.js";

/**
 * @param {string} text
 * @param {() => void} onClick
 */
export function button(text, onClick, className = "") {
  const element = html("button", { type: "button", class: className }, text);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * @param {string} text
 * @param {boolean} pressed
 * @param {(pressed: boolean) => void} onChange
 */
export function toggle(text, pressed, onChange, className = "") {
  const flip = () => {
    pressed = !pressed;
    element.setAttribute("aria-pressed", `${pressed}`);
    onChange(pressed);
  };
  const element = button(text, flip, className);
  element.setAttribute("aria-pressed", `${pressed}`);
  return element;
}

/**
 * @param {string} text
 * @param {string[]} options
 * @param {(option: string) => void} onChange
 */
export function chooser(text, options, onChange) {
  const select = html("select", {}, ...options.map((option) => html("option", {}, option)));
  select.addEventListener("change", () => onChange(options[select.selectedIndex]));
  return html("label", { class: "chooser" }, text, select);
}

/**
 * Buttons that set `view.logX` and `view.logY`.
 * @param {{logX: boolean, logY: boolean}} view
 * @param {() => void} redraw
 */
export function logToggles(view, redraw) {
  /** @type {(text: string, axis: "logX" | "logY") => HTMLElement} */
  const forAxis = (text, axis) =>
    toggle(text, view[axis], (pressed) => {
      view[axis] = pressed;
      redraw();
    });
  return [forAxis("log t", "logX"), forAxis("log y", "logY")];
}
