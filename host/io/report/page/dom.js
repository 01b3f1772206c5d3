// Text enters the page only as text nodes and attribute values, never as markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string | null} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(typeof value === "number" ? pixels(value) : value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {number} value */
export function pixels(value) {
  return Math.round(value * 100) / 100;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} title
 * @param {Child[]} children
 * @returns {HTMLElement | null} nothing if there are no children
 */
export function section(title, ...children) {
  return children.some(Boolean) ? html("section", {}, html("h2", {}, title), ...children) : null;
}

/**
 * A user's name for a column may be "constructor".
 * @template T
 * @param {Record<string, T>} table
 * @param {string} key
 */
export function lookUp(table, key) {
  return Object.prototype.hasOwnProperty.call(table, key) ? table[key] : undefined;
}
