// A chart of commits that can be pointed at, zoomed and walked with the keyboard.

import { button } from "controls.js";
import { detail, h, replace } from "dom.js";
import { moment } from "format.js";
import { commitUrl, shortSha } from "labels.js";
import { ascending } from "lists.js";
import { legend, lineKey, plot, tapTwice } from "plot.js";
import { note } from "route.js";
import { timelineFigure } from "timeline-figure.js";

const HELP = "Drag to zoom. Arrow keys walk the commits, + and − zoom, and Enter or a click opens a commit.";

/** `given` has `title`, `commits`, `lines`, `events`, `limit`, `bandName` and `tickText`. */
export function timeline(site, query, given) {
  const { commits } = given;
  const events = given.events.map((event) => ({ ...event, x: commits.placeOf(event.run.commit) }));
  const content = { ...given, events };
  const positive = content.lines.every((line) => line.dots.every((dot) => dot.y > 0));
  const options = { log: Boolean(query.log) && positive, fitAll: Boolean(query.outliers) };
  const end = commits.length - 1;
  const keys = h("div", { class: "keys" });
  let range = [commits.placeOf(query.from) ?? 0, commits.placeOf(query.to) ?? end].sort(ascending);
  let pointed;

  function figure(width) {
    const drawn = timelineFigure(content, range, width, options);
    replace(keys, legend(drawn.keys));
    return drawn;
  }

  function point(place) {
    pointed = place;
    if (place === undefined) return chart.unpoint();
    const dots = content.lines.map((line) => line.dots.findLast((dot) => dot.x === place));
    const heights = dots.filter(Boolean).map((dot) => dot.y);
    return chart.point(place, heights, describe(content, place, dots));
  }

  function zoomTo(first, last) {
    range = [first, last].map((place) => Math.max(0, Math.min(end, place))).sort(ascending);
    note({ from: range[0] > 0 && commits[range[0]].commit, to: range[1] < end && commits[range[1]].commit });
    chart.draw();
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

  function open(place) {
    const url = commitUrl(site, commits[place]?.sha);
    if (url) window.open(url, "_blank", "noopener");
  }

  const tap = tapTwice(open);
  const chart = plot({
    id: "timeline",
    label: `${content.title}. ${HELP}`,
    hovermode: "x",
    figure,
    keys: {
      ArrowLeft: () => walkTo((pointed ?? range[1] + 1) - 1),
      ArrowRight: () => walkTo((pointed ?? range[0] - 1) + 1),
      Home: () => walkTo(0),
      End: () => walkTo(end),
      "+": () => zoomBy(0.5),
      "-": () => zoomBy(2),
      Enter: () => open(pointed),
      Escape: () => point(undefined),
    },
    onHover: ({ x }) => point(x),
    onLeave: () => point(undefined),
    onClick: ({ x }) => tap(x),
    onZoom: ([from, to]) => zoomTo(Math.round(from), Math.round(to)),
  });

  const refusal = query.log && !positive && " A log scale cannot show this series' values of zero or less.";
  const caption = h("figcaption", { class: "detail" }, h("span", { class: "wide" }, HELP), refusal);
  return {
    figure: h("figure", null, chart.element, keys, caption),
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
  const reading = (dot, index) => {
    const [value, ...more] = dot.describe();
    const name = lines.length > 1 && h("div", { class: "key" }, lineKey(lines[index], index));
    return h(
      "div",
      { class: "reading" },
      name,
      h("strong", null, value),
      more.map((fact) => detail(fact)),
    );
  };
  return [
    dots.map((dot, index) => dot && reading(dot, index)),
    events.filter((event) => event.x === place).map((event) => h("div", { class: "reading" }, event.text)),
    h("div", null, run.sha && h("span", { class: "sha" }, shortSha(run.sha)), " ", run.subject),
    detail(run.author, moment(run.date), lines.length < 2 && run.machine.device),
  ];
}
