// Form controls. Each has an id, by which it gets the focus back when its view is drawn again.

import { h } from "dom.js";
import { streamName } from "format.js";
import { go, namesStream, streamQuery } from "route.js";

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

export function search(value, onChange) {
  const oninput = (event) => onChange(event.target.value);
  const input = h("input", {
    id: "search",
    type: "search",
    value,
    placeholder: "Words in the name",
    oninput,
  });
  return h("div", { class: "field grow" }, h("label", { for: "search" }, "Search"), input);
}

export function matcher(text = "") {
  const words = text.toLowerCase().split(/\s+/);
  return ({ name }) => words.every((word) => name.toLowerCase().includes(word));
}

/** For views of one stream: the one that the address names or else the newest, and a control to change it. */
export function chooseStream(streams, query) {
  const newest = streams.reduce((a, b) => (b.measured > a.measured ? b : a));
  const stream = streams.find((each) => namesStream(query, each)) ?? newest;
  const options = streams.map((each) => [each.id, streamName(each)]);
  const onChange = (id) => go(streamQuery(streams.find((each) => each.id === id)));
  return [stream, streams.length > 1 && select("stream", "Suite and testbed", options, stream.id, onChange)];
}
