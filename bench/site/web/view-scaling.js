// How each benchmark's latest results grow along one axis of its matrix.

import { select, toolbar } from "controls.js";
import { card, h, state, title } from "dom.js";
import { count, number, quantity, streamName, tick } from "format.js";
import { seriesLabeller, setupNamer, statusTag } from "labels.js";
import { groupBy, naturally, unique } from "lists.js";
import { loglog } from "loglog.js";
import { thinned } from "plot.js";
import { go } from "route.js";
import { loadCases, loadRows } from "store.js";
import { forStream, offer } from "streams.js";
import { table } from "table.js";

const MEASURES = [
  { key: "value", title: "Time", unit: "s" },
  { key: "bandwidth", title: "Bandwidth", unit: "B/s" },
  { key: "flopRate", title: "Arithmetic rate", unit: "FLOP/s" },
  { key: "speedup", title: "Speed against the host", unit: "×" },
];
const PLOTS_AT_ONCE = 24;

export async function scaling(site, query, settle) {
  const all = groupBy(await loadCases(site.streams), (item) => item.stream);
  const suitable = (stream) => benchmarksOf(all.get(stream) ?? []).length > 0;
  return forStream(site, query, settle, suitable, async (stream, streamChoice) => {
    const missing = unmeasured(await loadRows([stream]));
    if (suitable(stream))
      return [title("Scaling"), scalingPlots(all.get(stream), query, streamChoice), missing];
    const reason = `${streamName(stream)} has no benchmark that was timed at two or more sizes.`;
    return [state("Nothing to scale", reason, offer(site.streams.filter(suitable))), missing];
  });
}

/** The cases that a plot lacks because their latest run gave no value. */
export function unmeasured(rows) {
  const missing = rows.filter((row) => row.status);
  const label = seriesLabeller(rows);
  const columns = [
    { title: "Case", cell: (row) => [label(row), h("pre", null, row.message)] },
    { title: "Status", class: "number", cell: statusTag },
  ];
  const heading = `Not drawn: ${count(missing.length, "case")} without a value`;
  return missing.length > 0 && card(heading, table("unmeasured", columns, missing, { pageSize: 4 }));
}

function benchmarksOf(cases) {
  const withAxes = cases.filter((item) => item.axes);
  return [...groupBy(withAxes, (item) => item.benchmark ?? "")]
    .map(([name, own]) => ({ name, cases: own, axes: numericAxes(own) }))
    .filter(({ axes }) => axes.length);
}

/** A plot for each benchmark with a numeric axis, under their controls; nothing if there is none. */
export function scalingPlots(cases, query, ...moreControls) {
  const benchmarks = benchmarksOf(cases);
  if (!benchmarks.length) return undefined;

  const measures = MEASURES.filter(({ key }) => cases.some((item) => item[key]));
  const measure = measures.find(({ key }) => key === query.measure) ?? measures[0];
  const asked = benchmarks.filter(({ name }) => name === query.benchmark);
  const shown = asked.length ? asked : benchmarks.slice(0, PLOTS_AT_ONCE);
  const everyOne = benchmarks.length > PLOTS_AT_ONCE ? `The first ${PLOTS_AT_ONCE}` : "All";
  const choice = (key, label, first, names) => {
    const options = [["", first], ...names.map((name) => [name, name])];
    return names.length > 1 && select(key, label, options, query[key], (value) => go({ [key]: value }));
  };
  const measureOptions = measures.map((each) => [each.key, each.title]);
  return [
    toolbar(
      moreControls,
      choice(
        "benchmark",
        "Benchmark",
        everyOne,
        benchmarks.map(({ name }) => name),
      ),
      choice("axis", "Axis", "Longest", unique(benchmarks.flatMap(({ axes }) => axes))),
      select("measure", "Show", measureOptions, measure.key, (key) => go({ measure: key })),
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
  const setupOf = setupNamer(cases.map((item) => item.run));
  const labels = unique(cases.map((item) => item.stream.label));
  const lineName = (item) =>
    [
      ...item.axes.filter(([key]) => key !== axis).map((pair) => pair.join("=")),
      labels.length > 1 && item.stream.label,
      setupOf(item.run),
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
  const heading = `${name}: ${measure.title.toLowerCase()} over ${axis}`;
  const across = {
    title: axis,
    ticks: (_, most) => thinned(sizes, most),
    text: binary ? powerOfTwo : number,
  };
  const up = { text: (value) => tick(value, measure.unit) };
  lines.sort((a, b) => naturally(a.name, b.name));
  return lines.length > 0 && card(heading, loglog({ title: heading, lines, across, up, joined: true }));
}

const powerOfTwo = (size) => `2${String(Math.log2(size)).replace(/./g, (sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻")}`;
