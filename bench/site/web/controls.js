// Form controls. Each has an id, by which it gets the focus back when its view is drawn again.

import { h } from "dom.js";
import { naturally, unique } from "lists.js";
import { note } from "route.js";

export const toolbar = (...controls) => h("div", { class: "toolbar" }, controls);

export const button = (id, label, onclick, attributes) =>
  h("button", { id, type: "button", onclick, ...attributes }, label);

export const checkbox = (id, label, checked, onChange) =>
  h(
    "label",
    { class: "check" },
    h("input", { id, type: "checkbox", checked, onchange: (event) => onChange(event.target.checked) }),
    label,
  );

/** `options` are pairs of value and text. */
export function select(id, label, options, chosen, onChange) {
  const choices = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  const onchange = (event) => onChange(event.target.value);
  return h("div", { class: "field" }, h("label", { for: id }, label), h("select", { id, onchange }, choices));
}

function search(value, onChange) {
  const oninput = (event) => onChange(event.target.value);
  const input = h("input", {
    id: "search",
    type: "search",
    value,
    placeholder: "Name, metric, testbed or branch",
    oninput,
  });
  return h("div", { class: "field grow" }, h("label", { for: "search" }, "Search"), input);
}

/** Whether a row has every word of `text` somewhere in what names it. */
export function matcher(text = "") {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return ({ name, metric, stream, run }) => {
    if (!words.length) return true;
    const facts = [
      name,
      metric,
      stream.suite,
      stream.label,
      run.machine.device,
      run.machine.hardware,
      run.branch,
    ];
    const all = facts.join("\n").toLowerCase();
    return words.every((word) => all.includes(word));
  };
}

/** Settings that are kept in the address, and whose controls call `draw` without loading the view again. */
export function liveSettings(query, draw) {
  const values = { ...query };
  const setter = (key) => (value) => {
    values[key] = value;
    note({ [key]: value });
    draw();
  };
  const choice = (key, label, options) => select(key, label, options, values[key], setter(key));
  return {
    values,
    choice,
    search: () => search(values.q, setter("q")),
    /** Nothing, where there is nothing to choose between. */
    filter(key, label, found) {
      const all = unique([...found, values[key]].filter(Boolean)).sort(naturally);
      return all.length > 1 && choice(key, label, [["", "All"], ...all.map((value) => [value, value])]);
    },
  };
}

function csvCell(value) {
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const text =
    typeof value === "string" && /^([\t\r]|\s*[=+\-@])/.test(value) ? `'${value}` : String(value ?? "");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** `records` gives objects with the same keys, which become the columns. */
export const csvButton = (name, records) =>
  button("csv", "Download CSV", () => {
    const all = records();
    const rows = [Object.keys(all[0] ?? {}), ...all.map(Object.values)];
    const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
    h("a", { href, download: `${name.replace(/[^\w.=-]+/g, "_")}.csv` }).click();
    URL.revokeObjectURL(href);
  });
