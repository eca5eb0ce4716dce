// Draws a stretch of a timeline.

import { svg } from "dom.js";
import { verticalExtent } from "extent.js";
import { day } from "format.js";
import { area, axes, lineKey, logTicks, marker, styleOf, swatch } from "frame.js";
import { largestFirst } from "lists.js";

const MOST_RULES = 12;
const FEW_MARKERS = 24;
const LABEL_WIDTH = 88;

/** The picture of the commits `first` to `last`, with the scales and the legend's keys that go with it. */
export function picture(chart, [first, last], width, height, options) {
  const inView = ({ x }) => x >= first && x <= last;
  const lines = chart.lines.map((line) => ({ ...line, dots: line.dots.filter(inView) }));
  const events = chart.events.filter(inView);
  const extent = verticalExtent(lines, options);
  const y = (options.log ? d3.scale.log() : d3.scale.linear()).domain(extent).clamp(true);
  const yTicks = options.log ? logTicks(extent, 8) : y.ticks(6);
  const box = area(width, height, yTicks.map(chart.tickText), { top: 26 });
  const x = d3.scale
    .linear()
    .domain([first - 0.5, last + 0.5])
    .range([box.left, box.right]);
  y.range([box.bottom, box.top]);

  const ofKind = (kind) => events.filter((event) => event.kind === kind);
  const dots = lines.flatMap((line) => line.dots);
  const outside = (dot) => dot.y < extent[0] || dot.y > extent[1];
  const element = svg(
    "svg",
    { width, height, "aria-hidden": "true" },
    axes(
      box,
      x,
      dateTicks(chart.commits, x, box),
      (place) => day(chart.commits[place].date),
      y,
      yTicks,
      chart.tickText,
    ),
    setupMarks(ofKind("setup"), x, box),
    stepMarks(ofKind("step"), x, box),
    lines.map((line, index) => lineShapes(line.dots, styleOf(index), x, y, outside)),
    ofKind("failure").map((event) => failureMark(x(event.x), box.bottom - 8)),
  );
  const keys = [
    ...chart.lines.map(lineKey),
    dots.some((dot) => dot.low < dot.high) && [
      swatch(marker("square", 0, 0, 140, { class: "band colour-0" })),
      chart.bandName,
    ],
    ofKind("step").length && [swatch(svg("path", { d: "M0,-8V8", class: "step" })), "change point"],
    ofKind("setup").length && [
      swatch(marker("diamond", 0, 0, 40, { class: "setup" })),
      "machine or workload changed",
    ],
    ofKind("failure").length && [swatch(failureMark(0, 0)), "wrong or crashed"],
    dots.some(outside) && [
      swatch(marker("triangle-up", 0, 0, 44, { class: "stray colour-0" })),
      "outlier, off the scale",
    ],
  ];
  return { element, x, y, box, keys };
}

/** Evenly spaced commits, far enough from the edges for their labels, and none with the date before it. */
function dateTicks(commits, x, box) {
  const [from, to] = [box.left + 28, box.right - 28];
  const gaps = Math.max(1, Math.floor((to - from) / 150));
  return d3
    .range(gaps + 1)
    .map((index) => Math.round(x.invert(from + ((to - from) * index) / gaps)))
    .filter(
      (place, index, places) => !index || day(commits[place].date) !== day(commits[places[index - 1]].date),
    );
}

function lineShapes(dots, { shape, colour }, x, y, outside) {
  const across = (dot) => x(dot.x);
  const spacing = x(1) - x(0);
  const stretches = [];
  for (const dot of dots.filter((each) => !outside(each))) {
    if (dot.gap || !stretches.length) stretches.push([]);
    stretches.at(-1).push(dot);
  }
  const band = d3.svg
    .area()
    .x(across)
    .y0((dot) => y(Math.max(dot.low, y.domain()[0])))
    .y1((dot) => y(dot.high));
  const path = d3.svg
    .line()
    .x(across)
    .y((dot) => y(dot.y));
  // In a dense line, a few markers are enough to give it its shape.
  const dense = dots.length > FEW_MARKERS && (across(dots.at(-1)) - across(dots[0])) / dots.length < 3;
  const every = dense ? Math.ceil(dots.length / FEW_MARKERS) : 1;
  const size = dense ? 26 : Math.min(44, 6 + spacing * 2);
  const dotShape = (dot, index) => {
    if (outside(dot)) {
      const pointing = dot.y > y.domain()[1] ? "triangle-up" : "triangle-down";
      return marker(pointing, across(dot), y(dot.y), 44, { class: "stray" });
    }
    return index % every === 0 && marker(shape, across(dot), y(dot.y), size, { class: "dot" });
  };
  return svg(
    "g",
    { class: colour },
    stretches.map((stretch) => [
      svg("path", { class: stretch.length > 1 ? "band" : "band lone", d: band(stretch) }),
      svg("path", { class: "line", d: path(stretch) }),
    ]),
    dots.map(dotShape),
  );
}

const rule = (at, box, kind) => svg("path", { class: kind, d: `M${at},${box.top - 4}V${box.bottom}` });

function setupMarks(events, x, box) {
  const few = events.length <= MOST_RULES;
  return events.map((event) => [
    few && rule(x(event.x - 0.5), box, "setup"),
    marker("diamond", x(event.x - 0.5), box.bottom, few ? 40 : 12, { class: "setup" }),
  ]);
}

/** Where labels would collide, the larger step keeps its own. */
function stepMarks(events, x, box) {
  const labelled = [];
  return largestFirst(events, (event) => event.factor).map((event) => {
    const at = x(event.x - 0.5);
    const kind = `step ${event.ratio > 1 ? "slower" : event.ratio < 1 ? "faster" : ""}`;
    const room = labelled.every((other) => Math.abs(other - at) > LABEL_WIDTH);
    if (room) labelled.push(at);
    const place = { x: Math.min(at, box.right - 28), y: box.top - 10 };
    return [rule(at, box, kind), room && svg("text", { class: kind, ...place }, event.label)];
  });
}

const failureMark = (x, y) => svg("path", { class: "failure", d: `M${x - 4},${y - 4}l8,8m0,-8l-8,8` });
