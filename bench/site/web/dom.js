// Builds elements. Children are appended as nodes or text, so nothing is ever parsed as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return replace(element, children);
}

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Children may be nested lists; `false`, `null`, `undefined` and `""` are left out. */
export function replace(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export const dotted = (...parts) => parts.filter(Boolean).map((part, index) => [index > 0 && " · ", part]);

export const muted = (...children) => h("span", { class: "muted" }, children);

export const detail = (...parts) => parts.some(Boolean) && h("div", { class: "detail" }, dotted(...parts));

export const title = (text) => h("div", { class: "title" }, h("h1", null, text));

export const card = (heading, ...children) =>
  h("section", { class: "card" }, heading && h("h2", null, heading), children);

/** What stands in for a view that has nothing to show. */
export const state = (heading, ...explanation) =>
  h("section", { class: "card state" }, h("h1", null, heading), h("p", null, explanation));
