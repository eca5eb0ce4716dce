// The first screen of a self-contained report: one moment's results, their scaling and the roofline.

import { csvButton } from "csv.js";
import { toolbar } from "controls.js";
import { card, dotted, h } from "dom.js";
import { count, hardwareOf, moment, quantity, signed } from "format.js";
import { seriesLabeller } from "labels.js";
import { naturally, unique } from "lists.js";
import { changeCell } from "series-list.js";
import { loadCases, loadReport, loadRows } from "store.js";
import { table } from "table.js";
import { failures } from "view-overview.js";
import { RATE_COLUMNS, rooflinePlots } from "view-roofline.js";
import { scalingPlots } from "view-scaling.js";

export async function report(site, query) {
  const [bare, cases, { speedups, tunings }] = await Promise.all([
    loadRows(site.streams),
    loadCases(site.streams),
    loadReport(),
  ]);
  addSpeedups([...bare, ...cases], speedups);
  const keyOf = ({ stream, run, name, metric = "time" }) => JSON.stringify([stream.id, run.id, name, metric]);
  const casesByKey = new Map(cases.map((item) => [keyOf(item), item]));
  const rows = bare.map((row) => ({ ...casesByKey.get(keyOf(row)), ...row }));
  rows.sort((a, b) => naturally(a.name, b.name));

  const label = seriesLabeller(rows);
  const spread = ({ low, high }) =>
    low < high && h("div", { class: "detail" }, `${quantity(low, "s")} to ${quantity(high, "s")}`);
  const columns = [
    { title: "Case", cell: (row) => label(row, row.status === "skipped" && row.message) },
    { title: "Value", class: "number", cell: (row) => [quantity(row.value, row.unit), spread(row)] },
    ...(cases.some((item) => item.bandwidth || item.flopRate) ? RATE_COLUMNS : []),
    speedups.length > 0 && { title: "Against host", class: "number", cell: (row) => quantity(row.speedup, "×") },
    rows.some((row) => row.verdict || row.status) && { title: "Verdict", class: "number", cell: changeCell },
  ];
  const facts = dotted(
    ...unique(rows.map((row) => hardwareOf(row.run))),
    moment(site.streams[0].measured / 1000),
    count(rows.length, "result"),
  );
  const title = unique(site.streams.map((stream) => stream.suite)).join(", ");
  return [
    h("div", { class: "title" }, h("div", null, h("h1", null, title), h("p", { class: "muted" }, facts))),
    failures(rows, label),
    rooflinePlots(cases),
    scalingPlots(cases, query),
    tunings.length > 0 && bestConfigurations(tunings),
    card("Results", table(columns, rows, 200), toolbar(csvButton("results", () => rows.map(csvRecord)))),
  ];
}

function addSpeedups(items, speedups) {
  const byKey = new Map(speedups.map(([key, factor]) => [JSON.stringify(key), factor]));
  for (const item of items.filter(({ metric = "time" }) => metric === "time")) {
    const { stream, run, name } = item;
    item.speedup = byKey.get(JSON.stringify([stream.suite, stream.label, run.machine.fingerprint, name]));
  }
}

function bestConfigurations(tunings) {
  const columns = [
    { title: "Job", cell: ({ job }) => job },
    unique(tunings.map(({ testbed }) => testbed)).length > 1 && { title: "On", cell: ({ testbed }) => testbed },
    { title: "Fastest", cell: ({ choice }) => choice },
    { title: "Tried", class: "number", cell: ({ tried }) => tried },
    { title: "Runner-up", class: "number", cell: ({ lead }) => signed(lead) },
  ];
  return card("Best configurations", table(columns, tunings));
}

const csvRecord = ({ name, metric, run, value, unit, status = "ok", bandwidth, flopRate, share, speedup }) => ({
  name,
  metric,
  hardware: run.machine.hardware,
  value,
  unit,
  status,
  bandwidth,
  flop_rate: flopRate,
  share_of_peak: share,
  speedup,
});
