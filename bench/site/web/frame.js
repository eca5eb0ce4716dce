// What all charts share: a frame that follows its width, axes, marker shapes and the legend.

import { h, svg } from "dom.js";

const SHAPES = ["circle", "square", "diamond", "triangle-up", "cross", "triangle-down"];
const COLOURS = 7;

/** Lines differ in shape as well as in colour. */
export const styleOf = (index) => ({
  shape: SHAPES[index % SHAPES.length],
  colour: `colour-${index % COLOURS}`,
});

export const marker = (shape, x, y, size, attributes) =>
  svg("path", {
    d: d3.svg.symbol().type(shape).size(size)(),
    transform: `translate(${x},${y})`,
    ...attributes,
  });

/** Calls `draw(width)` once `element` is laid out, and again whenever its width changes. */
export function onWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width && contentRect.width !== drawn) draw((drawn = contentRect.width));
  }).observe(element);
}

/** The plotting area of a chart, with room for the labels of the vertical axis. */
export function area(width, height, labels, { top = 12, bottom = 28 } = {}) {
  const left = 14 + 7 * Math.max(3, ...labels.map((label) => label.length));
  return { left, right: width - 14, top, bottom: height - bottom };
}

export function axes(box, x, xTicks, xText, y, yTicks, yText) {
  const [across, up] = [svg("g", { class: "axis" }), svg("g", { class: "axis grid" })];
  const axis = (scale, side, ticks, text) =>
    d3.svg.axis().scale(scale).orient(side).tickValues(ticks).tickFormat(text);
  d3.select(across)
    .attr("transform", `translate(0,${box.bottom})`)
    .call(axis(x, "bottom", xTicks, xText).tickSize(5, 0));
  d3.select(up)
    .attr("transform", `translate(${box.left},0)`)
    .call(
      axis(y, "left", yTicks, yText)
        .tickSize(box.left - box.right, 0)
        .tickPadding(8),
    );
  return [up, across];
}

/** At most `most` of `ticks`, evenly spaced. */
export const thinned = (ticks, most) =>
  ticks.filter((_, index) => index % Math.ceil(ticks.length / most) === 0);

/** Round values for a logarithmic axis: decades, or 1-2-5, or linear ones within a narrow range. */
export function logTicks([low, high], most) {
  if (high / low < 6)
    return d3.scale
      .linear()
      .domain([low, high])
      .ticks(most - 2);
  const all = d3.scale.log().domain([low, high]).ticks();
  const leading = (digits) => all.filter((value) => digits.includes(value.toExponential(0)[0]));
  return leading("125").length <= most ? leading("125") : thinned(leading("1"), most);
}

export const swatch = (...shapes) => svg("svg", { viewBox: "-8 -8 16 16", "aria-hidden": "true" }, shapes);

export function lineKey(line, index) {
  const { shape, colour } = styleOf(index);
  return [swatch(marker(shape, 0, 0, 56, { class: `dot ${colour}` })), line.name];
}

export const legend = (keys) =>
  h(
    "ul",
    { class: "legend" },
    keys.filter(Boolean).map((key) => h("li", null, key)),
  );

/** Puts a tooltip beside a place in its chart, on whichever side has room. */
export function placeTip(tip, x, y) {
  tip.hidden = false;
  const { clientWidth, clientHeight } = tip.parentElement;
  const left = x > clientWidth / 2 ? x - tip.offsetWidth - 14 : x + 14;
  tip.style.left = `${Math.max(0, Math.min(left, clientWidth - tip.offsetWidth))}px`;
  tip.style.top = `${y > clientHeight / 2 ? y - tip.offsetHeight - 14 : y + 14}px`;
}
