// A chart of commits that can be pointed at, zoomed and walked with the keyboard.

import { button } from "controls.js";
import { dotted, h, replace, svg } from "dom.js";
import { hardwareOf, moment } from "format.js";
import { legend, lineKey, onWidth, placeTip } from "frame.js";
import { commitUrl, shortSha } from "labels.js";
import { note } from "route.js";
import { picture } from "timeline-picture.js";

const HELP = "Drag to zoom. Arrow keys walk the commits, + and − zoom, and Enter or a click opens a commit.";
const LEAST_DRAG = 8;

/** `given` has `title`, `commits`, `lines`, `events`, `bandName` and `tickText`. */
export function timeline(site, query, given) {
  const { commits } = given;
  const chart = {
    ...given,
    events: given.events.map((event) => ({ ...event, x: commits.placeOf(event.run.commit) })),
  };
  const positive = chart.lines.every((line) => line.dots.every((dot) => dot.y > 0));
  const options = { log: Boolean(query.log) && positive, fitAll: Boolean(query.outliers) };
  const end = commits.length - 1;
  const tip = h("div", { class: "tip", role: "status", hidden: true });
  const [cursor, selection] = [svg("g", { class: "cursor" }), svg("rect", { class: "selection" })];
  const keys = h("div");
  let range = [commits.placeOf(query.from) ?? 0, commits.placeOf(query.to) ?? end].sort((a, b) => a - b);
  let drawn, pointed, pressed;

  function draw() {
    drawn = picture(chart, range, plot.clientWidth, plot.clientHeight, options);
    drawn.element.append(selection, cursor);
    replace(plot, drawn.element, tip);
    replace(keys, legend(drawn.keys));
    point(undefined);
  }

  function point(place) {
    pointed = place;
    tip.hidden = true;
    replace(cursor);
    if (place === undefined) return;
    const { x, y, box } = drawn;
    const dots = chart.lines.map((line) => line.dots.find((dot) => dot.x === place));
    const heights = dots.filter(Boolean).map((dot) => y(dot.y));
    const rings = heights.map((cy) => svg("circle", { cx: x(place), cy, r: 6 }));
    replace(cursor, svg("path", { d: `M${x(place)},${box.top}V${box.bottom}` }), rings);
    placeTip(replace(tip, describe(chart, place, dots)), x(place), heights[0] ?? box.top);
  }

  function zoomTo(first, last) {
    range = [Math.max(0, first), Math.min(end, last)];
    note({ from: range[0] > 0 && commits[range[0]].commit, to: range[1] < end && commits[range[1]].commit });
    draw();
  }

  /** Around the commit that is pointed at, or else towards the newest in view. */
  function zoomBy(factor) {
    const kept = pointed;
    const span = Math.min(end, Math.max(2, Math.round((range[1] - range[0]) * factor)));
    const last = Math.min(end, Math.max(span, kept === undefined ? range[1] : kept + (span >> 1)));
    zoomTo(last - span, last);
    point(kept);
  }

  function walkTo(wanted) {
    const place = Math.max(0, Math.min(end, wanted));
    const shift = Math.min(0, place - range[0]) + Math.max(0, place - range[1]);
    if (shift) zoomTo(range[0] + shift, range[1] + shift);
    point(place);
  }

  function open() {
    const url = pointed !== undefined && commitUrl(site, commits[pointed]);
    if (url) window.open(url, "_blank", "noopener");
  }

  const keyActions = {
    ArrowLeft: () => walkTo((pointed ?? range[1] + 1) - 1),
    ArrowRight: () => walkTo((pointed ?? range[0] - 1) + 1),
    Home: () => walkTo(0),
    End: () => walkTo(end),
    "+": () => zoomBy(0.5),
    "-": () => zoomBy(2),
    Enter: open,
    Escape: () => point(undefined),
  };
  const pixelOf = (event) => event.clientX - plot.getBoundingClientRect().left;
  const placeAt = (pixel) => Math.max(range[0], Math.min(range[1], Math.round(drawn.x.invert(pixel))));
  const select = (from, to) =>
    d3
      .select(selection)
      .attr({ x: Math.min(from, to), width: Math.abs(to - from), height: drawn.box.bottom });

  function release() {
    pressed = undefined;
    select(0, 0);
  }

  const plot = h("div", {
    id: "timeline",
    class: "plot timeline",
    tabindex: 0,
    role: "application",
    "aria-label": `${chart.title}. ${HELP}`,
    onkeydown(event) {
      if (!keyActions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keyActions[event.key]();
    },
    onpointerdown(event) {
      if (event.button !== 0) return;
      // A finger cannot hover, so its first tap on a commit only points at it.
      pressed = { pixel: pixelOf(event), opens: pointed === placeAt(pixelOf(event)) };
      plot.setPointerCapture(event.pointerId);
    },
    onpointermove(event) {
      if (pressed) select(pressed.pixel, pixelOf(event));
      if (placeAt(pixelOf(event)) !== pointed) point(placeAt(pixelOf(event)));
    },
    onpointerup(event) {
      if (!pressed) return;
      const [{ pixel, opens }, here] = [pressed, pixelOf(event)];
      release();
      if (Math.abs(here - pixel) > LEAST_DRAG)
        zoomTo(...[placeAt(pixel), placeAt(here)].sort((a, b) => a - b));
      else if (opens) open();
      else point(placeAt(here));
    },
    onpointercancel: release,
    onpointerleave: (event) => event.pointerType === "mouse" && point(undefined),
    onblur: () => point(undefined),
  });
  onWidth(plot, draw);

  const refusal = query.log && !positive && " A log scale cannot show this series' values of zero or less.";
  return {
    figure: h(
      "figure",
      null,
      plot,
      keys,
      h("figcaption", { class: "detail" }, h("span", { class: "wide" }, HELP), refusal),
    ),
    zoomButtons: h(
      "div",
      { class: "tabs" },
      button("zoom-in", "+", () => zoomBy(0.5), { "aria-label": "Zoom in" }),
      button("zoom-out", "−", () => zoomBy(2), { "aria-label": "Zoom out" }),
      button("zoom-reset", "Reset zoom", () => zoomTo(0, end)),
    ),
  };
}

function describe({ commits, lines, events }, place, dots) {
  const run = dots.find(Boolean)?.run ?? commits[place];
  const several = lines.length > 1;
  const reading = (dot, index) => {
    const [value, ...more] = dot.describe();
    const key = several && h("div", { class: "key" }, lineKey(lines[index], index));
    return h(
      "div",
      { class: "reading" },
      key,
      h("strong", null, value),
      " ",
      h("span", { class: "detail" }, dotted(...more)),
    );
  };
  return [
    dots.map((dot, index) => dot && reading(dot, index)),
    events.filter((event) => event.x === place).map((event) => h("div", { class: "reading" }, event.text)),
    h("div", null, run.sha && h("span", { class: "sha" }, shortSha(run.sha)), " ", run.subject),
    h("div", { class: "detail" }, dotted(run.author, moment(run.date), hardwareOf(run))),
  ];
}
