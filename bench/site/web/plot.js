// What all charts share. Plotly draws them; tooltips and legends are our own, so users' text stays text.

import { h, replace, svg } from "dom.js";
import { loadLibrary } from "store.js";

const COLOURS = 7;
// Plotly's name for each marker, and its outline for the legend.
const SHAPES = Object.entries({
  circle: "M-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0",
  square: "M-4,-4h8v8h-8z",
  diamond: "M0,-5l5,5l-5,5l-5,-5z",
  "triangle-up": "M0,-5l5,9h-10z",
  cross: "M-1.5,-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
  "triangle-down": "M0,5l5,-9h-10z",
});
const LETTER_WIDTH = 7;
const TIP_OFFSET = 14;

/** Plotly reads a few HTML tags in every text. */
export const plain = (text) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** What a colour of the style sheet is in the present theme. */
export function colour(name, opacity = 1) {
  const probe = document.body.appendChild(h("span", { style: `color: var(--${name})` }));
  const channels = getComputedStyle(probe).color.match(/[\d.]+/g);
  probe.remove();
  return `rgba(${channels.slice(0, 3)},${opacity})`;
}

/** Lines differ in shape as well as in colour. */
export function styleOf(index) {
  const [symbol, outline] = SHAPES[index % SHAPES.length];
  return { symbol, outline, tone: `line-${index % COLOURS}` };
}

export const key = (kind, outline, text, tone) => [
  svg(
    "svg",
    { viewBox: "-8 -8 16 16", "aria-hidden": "true", style: tone && `color: var(--${tone})` },
    svg("path", { class: kind, d: outline }),
  ),
  text,
];

export const lineKey = (line, index) => key("dot", styleOf(index).outline, line.name, styleOf(index).tone);

export const legend = (keys) =>
  h(
    "ul",
    { class: "legend" },
    keys.filter(Boolean).map((each) => h("li", null, each)),
  );

/** At most `most` of `ticks`, evenly spaced. */
export const thinned = (ticks, most) =>
  ticks.filter((_, index) => index % Math.ceil(ticks.length / most) === 0);

/** Round values for an axis. Plotly's own could not be written in our units. */
export function ticksOf([low, high], most, log = false) {
  const between = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
  if (log && high / low >= 6) {
    const decades = between(Math.floor(Math.log10(low)), Math.floor(Math.log10(high)));
    const at = (digits) =>
      decades
        .flatMap((power) => digits.map((digit) => Number(`${digit}e${power}`)))
        .filter((y) => y >= low && y <= high);
    return at([1, 2, 5]).length <= most ? at([1, 2, 5]) : thinned(at([1]), most);
  }
  const least = high / most - low / most;
  const step = [1, 2, 5, 10]
    .map((digit) => digit * 10 ** Math.floor(Math.log10(least)))
    .find((size) => size >= least);
  return step
    ? between(Math.ceil(low / step), Math.floor(high / step)).map((n) => Number((n * step).toPrecision(12)))
    : [];
}

function axisLayout({ range, log, ticks, text, title, zoomable }) {
  return {
    type: log ? "log" : "linear",
    range: range.map(log ? Math.log10 : Number),
    tickvals: ticks,
    ticktext: ticks.map((value) => plain(text(value))),
    title: title && { text: plain(title), standoff: 8, font: { size: 12 } },
    tickangle: 0,
    ticklabelstandoff: 6,
    ticklabeloverflow: "hide past div",
    fixedrange: !zoomable,
    zeroline: false,
    gridcolor: colour("faint"),
    linecolor: colour("edge"),
  };
}

/** Where a value lies along an axis, from 0 to 1. */
function fraction({ range, log }, value) {
  const [low, high, here] = [...range, value].map(log ? Math.log : Number);
  return Math.max(0, Math.min(1, (here - low) / (high - low)));
}

/**
 * A chart that follows its width. `figure(width)` gives `traces`, `shapes`, `annotations` and the axes `x`
 * and `y`. `keys` are what each key does; `onHover` and `onClick` get a point of Plotly's, `onZoom` a range.
 */
export function plot({ id, label, hovermode, figure, keys, onHover, onLeave, onClick, onZoom }) {
  const canvas = h("div", { class: "canvas", "aria-hidden": "true" });
  const tip = h("div", { class: "tip", role: "status", hidden: true });
  const cursor = h("div", { class: "cursor" });
  const waiting = h("p", { class: "waiting" }, "Loading the chart…");
  function onkeydown(event) {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (shown) keys[event.key]();
  }
  const attributes = { id, class: "plot", tabindex: 0, role: "application", "aria-label": label };
  const element = h("div", { ...attributes, onkeydown, onblur: onLeave }, waiting, canvas, cursor, tip);
  let shown;

  function draw() {
    if (!window.Plotly || !element.isConnected) return;
    const { clientWidth: width, clientHeight: height } = element;
    const { traces, x, y, shapes, annotations } = figure(width);
    const widest = Math.max(3, ...y.ticks.map((value) => y.text(value).length));
    const margin = { l: Math.min(16 + LETTER_WIDTH * widest, width / 3), r: 14, t: 26, b: x.title ? 50 : 30 };
    const layout = {
      width,
      height,
      margin: { ...margin, autoexpand: false },
      xaxis: { ...axisLayout(x), showgrid: false, showline: true },
      yaxis: axisLayout(y),
      shapes,
      annotations,
      hovermode,
      hoverdistance: hovermode === "x" ? -1 : 20,
      // A finger that drags means to scroll the page.
      dragmode: x.zoomable && !matchMedia("(pointer: coarse)").matches && "zoom",
      showlegend: false,
      font: { family: getComputedStyle(element).fontFamily, size: 12, color: colour("muted") },
      paper_bgcolor: colour("card", 0),
      plot_bgcolor: colour("card", 0),
    };
    const data = traces.filter(Boolean).map((trace) => ({ type: "scatter", hoverinfo: "none", ...trace }));
    Plotly.react(canvas, data, layout, { displayModeBar: false, doubleClick: false, showTips: false });
    if (!shown) listen();
    shown = { x, y, margin, width, height };
    unpoint();
  }

  function listen() {
    waiting.remove();
    canvas.on("plotly_hover", ({ points }) => onHover(points[0]));
    canvas.on("plotly_unhover", onLeave);
    canvas.on("plotly_click", ({ points }) => onClick(points[0]));
    canvas.on("plotly_relayout", (changed) => {
      if ("xaxis.range[0]" in changed) onZoom([changed["xaxis.range[0]"], changed["xaxis.range[1]"]]);
    });
  }

  /** Rings the `heights` at `across`, and puts the tooltip on whichever side has room. */
  function point(across, heights, content) {
    const { x, y, margin, width, height } = shown;
    const left = margin.l + fraction(x, across) * (width - margin.l - margin.r);
    const tops = heights.map((up) => height - margin.b - fraction(y, up) * (height - margin.t - margin.b));
    replace(
      cursor,
      tops.map((top) => h("span", { style: `left: ${left}px; top: ${top}px` })),
    );
    replace(tip, content).hidden = false;
    const [top = height - margin.b] = tops;
    const beside = left > width / 2 ? left - tip.offsetWidth - TIP_OFFSET : left + TIP_OFFSET;
    tip.style.left = `${Math.max(0, Math.min(beside, width - tip.offsetWidth))}px`;
    tip.style.top = `${top > height / 2 ? top - tip.offsetHeight - TIP_OFFSET : top + TIP_OFFSET}px`;
  }

  function unpoint() {
    tip.hidden = true;
    replace(cursor);
  }

  loadLibrary().then(
    () => new ResizeObserver(draw).observe(element),
    (error) => replace(waiting, h("span", { role: "alert" }, error.message)),
  );
  return { element, draw, point, unpoint };
}

let byFinger;
addEventListener("pointerdown", (event) => (byFinger = event.pointerType === "touch"), { capture: true });

/** A finger cannot hover, so its first tap on a point only shows it. */
export function tapTwice(open) {
  let tapped;
  return (target) => {
    if (target === tapped || !byFinger) open(target);
    tapped = target;
  };
}
