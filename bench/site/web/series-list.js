// Every series, with search and filters.

import { checkbox, csvButton, liveSettings, matcher, toolbar } from "controls.js";
import { card, detail, h, muted, replace } from "dom.js";
import { changeText, count, day, quantity } from "format.js";
import { isFailing } from "history.js";
import { changeTag, limitText, seriesLabeller, sparkline, stands, statusTag } from "labels.js";
import { groups, highestFirst, magnitude, naturally } from "lists.js";
import { go } from "route.js";
import { loadCounters, loadRetired, loadRows } from "store.js";
import { UNLABELLED } from "streams.js";
import { table } from "table.js";

const FILTERS = [
  ["suite", "Suite", (row) => row.stream.suite],
  ["testbed", "Testbed", (row) => row.stream.label || row.run.machine.device || UNLABELLED],
  ["metric", "Metric", (row) => row.metric],
];
const ORDERS = [
  ["", "Name"],
  ["worst", "Worst first"],
  ["change", "Size of change"],
];

export async function seriesList(site, currentRows, query) {
  const counted = site.streams.filter((stream) => stream.pages.counters && !stream.dormant);
  const more = await Promise.all([
    query.counters ? loadCounters(counted) : [],
    query.retired ? retiredRows(site) : [],
  ]);
  const rows = [currentRows, ...more].flat().filter((row) => query.counters || !row.gpu);
  rows.sort((a, b) => naturally(a.stream.suite, b.stream.suite) || naturally(a.name, b.name));
  const [total, results] = [h("span", { role: "status" }), h("div")];
  const settings = liveSettings(query, draw);
  const columns = columnsFor(site, rows);

  function chosen() {
    const { q, sort, ...filters } = settings.values;
    const passes = (row) => FILTERS.every(([key, , factOf]) => !filters[key] || factOf(row) === filters[key]);
    const found = rows.filter(passes).filter(matcher(q));
    return sort ? highestFirst(found, sort === "worst" ? badness : (row) => magnitude(ratioOf(row))) : found;
  }
  function draw() {
    const found = chosen();
    total.textContent = found.length ? count(found.length, "series", "series") : "No series matches";
    replace(results, found.length > 0 && table("series", columns, found));
  }

  draw();
  const option = (key, text) => checkbox(key, text, Boolean(query[key]), (on) => go({ [key]: on && "1" }));
  const controls = toolbar(
    settings.search(),
    FILTERS.map(([key, title, factOf]) => settings.filter(key, title, rows.map(factOf))),
    settings.choice("sort", "Order", ORDERS),
    counted.length > 0 && option("counters", "Show GPU counters"),
    site.streams.some((stream) => stream.pages.retired || stream.dormant) &&
      option("retired", "Show retired"),
    csvButton("latest", () => chosen().map(csvRecord)),
  );
  const remark = "A grey change is no verdict: it may be noise.";
  return card("All series", controls, detail(total, remark), results);
}

async function retiredRows({ streams }) {
  const lists = await Promise.all([
    loadRetired(streams),
    loadRows(streams.filter((stream) => stream.dormant)),
  ]);
  return lists.flat().map((row) => ({ ...row, retired: true }));
}

const latestChange = (row) =>
  row.changes.find((change) => !change.gpu && change.run.number === row.run.number);

function ratioOf(row) {
  const change = latestChange(row);
  return change ? (change.ratio ?? (change.rose ? Infinity : 0)) : row.ratio;
}

function badness(row) {
  if (isFailing(row)) return Infinity;
  return row.better === "unknown" ? undefined : Math.min(ratioOf(row), Number.MAX_VALUE);
}

/** The rows that the newest commit of their branch did not measure, as where it crashed or was filtered. */
function staleRows(rows) {
  const measured = rows.filter((row) => !row.gpu && !row.retired);
  const stale = groups(measured, ({ stream, run }) => `${stream.id} ${run.branch}`).flatMap((own) => {
    const [newest] = highestFirst(own, (row) => row.run.number);
    return own.filter((row) => row.run.commit !== newest.run.commit);
  });
  return new Set(stale);
}

function changeCell(row) {
  if (row.status) return statusTag(row);
  if (latestChange(row)) return changeTag(latestChange(row), row);
  if (row.paired === "unchanged" || row.paired === "same") return muted(row.paired);
  return muted(row.ratio == null ? "–" : changeText(row.ratio, row));
}

function columnsFor(site, rows) {
  const label = seriesLabeller(rows);
  const stale = staleRows(rows);
  const regressed = ({ changes }) =>
    changes.some((change) => stands(change) && !change.gpu && !change.unconfirmed);
  const remarks = (row) => [
    regressed(row) && "▲ regressed",
    limitText(row),
    row.retired && `retired ${day(row.run.date)}`,
    stale.has(row) && `last run ${day(row.run.date)}`,
    row.message,
  ];
  return [
    { title: "Series", cell: (row) => label(row, ...remarks(row)) },
    { title: "Trend", class: "trend wide", cell: (row) => sparkline(site, row) },
    { title: "Latest", class: "number", cell: (row) => quantity(row.value, row.unit) },
    { title: "Change", class: "number", cell: changeCell },
  ];
}

const csvRecord = (row) => ({
  suite: row.stream.suite,
  testbed: row.stream.label,
  hardware: row.run.machine.hardware,
  branch: row.run.branch,
  name: row.name,
  metric: row.metric,
  value: row.value,
  unit: row.unit,
  ratio: (latestChange(row) ?? row).ratio,
  status: row.status ?? "ok",
  commit: row.run.sha,
  broken_limit: row.brokenLimit,
});
