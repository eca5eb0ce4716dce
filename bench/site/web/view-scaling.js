// How each benchmark's latest results grow along one axis of its matrix.

import { chooseStream, select, toolbar } from "controls.js";
import { card, h, state } from "dom.js";
import { hardwareOf, number, quantity, tick } from "format.js";
import { thinned } from "frame.js";
import { groupBy, naturally, unique } from "lists.js";
import { loglog } from "loglog.js";
import { go } from "route.js";
import { loadCases, loadLibrary, withCases } from "store.js";

const MEASURES = [
  { key: "value", title: "Time", unit: "s" },
  { key: "bandwidth", title: "Bandwidth", unit: "B/s" },
  { key: "flopRate", title: "Arithmetic rate", unit: "FLOP/s" },
  { key: "speedup", title: "Speed against the host", unit: "×" },
];
const PLOTS_AT_ONCE = 24;

export async function scaling(site, query) {
  const [stream, streamChoice] = chooseStream(withCases(site), query);
  const [cases] = await Promise.all([loadCases([stream]), loadLibrary()]);
  const plots = scalingPlots(cases, query, streamChoice);
  const explanation =
    "Scaling is drawn for benchmarks whose matrix has an axis of two or more positive numbers.";
  if (!plots) return [state("Nothing to scale", explanation), toolbar(streamChoice)];
  return [h("div", { class: "title" }, h("h1", null, "Scaling")), plots];
}

/** A plot for each benchmark with a numeric axis, under their controls; nothing if there is none. */
export function scalingPlots(cases, query, ...moreControls) {
  const benchmarks = [
    ...groupBy(
      cases.filter((item) => item.axes),
      (item) => item.benchmark ?? "",
    ),
  ]
    .map(([name, own]) => ({ name, cases: own, axes: numericAxes(own) }))
    .filter(({ axes }) => axes.length);
  if (!benchmarks.length) return undefined;

  const measures = MEASURES.filter(({ key }) => cases.some((item) => item[key]));
  const measure = measures.find(({ key }) => key === query.measure) ?? measures[0];
  const asked = benchmarks.filter(({ name }) => name === query.benchmark);
  const shown = asked.length ? asked : benchmarks.slice(0, PLOTS_AT_ONCE);
  const everyOne = benchmarks.length > PLOTS_AT_ONCE ? `The first ${PLOTS_AT_ONCE}` : "All";
  const choice = (key, title, options) =>
    options.length > 2 && select(key, title, options, query[key], (value) => go({ [key]: value }));
  const named = (first, names) => [["", first], ...names.map((name) => [name, name])];
  return [
    toolbar(
      moreControls,
      choice(
        "benchmark",
        "Benchmark",
        named(
          everyOne,
          benchmarks.map(({ name }) => name),
        ),
      ),
      choice("axis", "Axis", named("Longest", unique(benchmarks.flatMap(({ axes }) => axes)))),
      select(
        "measure",
        "Show",
        measures.map(({ key, title }) => [key, title]),
        measure.key,
        (key) => go({ measure: key }),
      ),
    ),
    h(
      "div",
      { class: "columns" },
      shown.map((benchmark) => plot(benchmark, query.axis, measure)),
    ),
  ];
}

/** The one with the most values first. */
function numericAxes(cases) {
  const values = groupBy(
    cases.flatMap((item) => item.axes),
    ([axis]) => axis,
  );
  const length = (axis) => unique(values.get(axis).map(([, value]) => value)).length;
  return [...values.keys()]
    .filter(
      (axis) =>
        length(axis) > 1 && values.get(axis).every(([, value]) => typeof value === "number" && value > 0),
    )
    .sort((a, b) => length(b) - length(a));
}

function plot({ name, cases, axes }, askedAxis, wanted) {
  const axis = axes.includes(askedAxis) ? askedAxis : axes[0];
  const measure = cases.some((item) => item[wanted.key]) ? wanted : MEASURES[0];
  const along = (item) => new Map(item.axes).get(axis);
  const machines = unique(cases.map((item) => hardwareOf(item.run)));
  const lineName = (item) =>
    [
      ...item.axes.filter(([key]) => key !== axis).map((pair) => pair.join("=")),
      machines.length > 1 && hardwareOf(item.run),
    ]
      .filter(Boolean)
      .join(", ");
  const dotOf = (item) => ({
    x: along(item),
    y: item[measure.key],
    item,
    facts: MEASURES.map(({ key, unit }) => item[key] && quantity(item[key], unit)),
  });
  const drawable = cases
    .filter((item) => along(item) && item[measure.key] > 0)
    .sort((a, b) => along(a) - along(b));
  const lines = [...groupBy(drawable, lineName)].map(([text, own]) => ({ name: text, dots: own.map(dotOf) }));
  const sizes = unique(drawable.map(along));
  const binary = sizes.at(-1) > 4096 && sizes.every((size) => Number.isInteger(Math.log2(size)));
  const title = `${name}: ${measure.title.toLowerCase()} over ${axis}`;
  const across = {
    title: axis,
    ticks: (_, most) => thinned(sizes, most),
    text: binary ? powerOfTwo : number,
  };
  const up = { text: (value) => tick(value, measure.unit) };
  lines.sort((a, b) => naturally(a.name, b.name));
  return lines.length > 0 && card(title, loglog({ title, lines, across, up, joined: true }));
}

const powerOfTwo = (size) => `2${String(Math.log2(size)).replace(/./g, (sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻")}`;
