// Every series, with search and filters.

import { checkbox, matcher, search, select, toolbar } from "controls.js";
import { csvButton } from "csv.js";
import { card, h, muted, replace } from "dom.js";
import { count, day, hardwareOf, quantity } from "format.js";
import { difference, seriesLabeller, sparkline, statusTag, verdictTag } from "labels.js";
import { largestFirst, naturally, sum, unique } from "lists.js";
import { worsening } from "records.js";
import { go, note } from "route.js";
import { loadOutline, loadRetired, loadRows } from "store.js";
import { table } from "table.js";

const FILTERS = [
  ["suite", "Suite", (row) => row.stream.suite],
  ["testbed", "Testbed", (row) => row.stream.label || (row.run && hardwareOf(row.run)) || "unlabelled"],
  ["metric", "Metric", (row) => row.metric],
];
const ORDERS = [
  ["", "Name"],
  ["change", "Size of change"],
];

export async function seriesList(site, currentRows, query) {
  const rows = [...currentRows, ...(query.retired ? await retiredRows(site) : [])];
  rows.sort((a, b) => naturally(a.stream.suite, b.stream.suite) || naturally(a.name, b.name));
  const settings = { ...query };
  const [tally, results] = [h("p", { class: "detail", role: "status" }), h("div")];
  const columns = columnsFor(site, rows);

  function chosen() {
    const passes = (row) =>
      FILTERS.every(([key, , factOf]) => !settings[key] || factOf(row) === settings[key]);
    const found = rows.filter(passes).filter(matcher(settings.q));
    return settings.sort ? largestFirst(found, (row) => row.factor) : found;
  }
  function draw() {
    const found = chosen();
    tally.textContent = found.length ? count(found.length, "series", "series") : "No series matches.";
    replace(results, found.length > 0 && table(columns, found));
  }
  const set = (key) => (value) => {
    settings[key] = value;
    note({ [key]: value });
    draw();
  };
  const filter = ([key, title, factOf]) => {
    const values = unique([...rows.map(factOf), settings[key]].filter(Boolean)).sort(naturally);
    const options = [["", "All"], ...values.map((value) => [value, value])];
    return values.length > 1 && select(key, title, options, settings[key], set(key));
  };

  draw();
  const anyRetired = sum(site.streams.map((stream) => stream.retired + stream.dormant)) > 0;
  const controls = toolbar(
    search(settings.q, set("q")),
    FILTERS.map(filter),
    select("sort", "Order", ORDERS, settings.sort, set("sort")),
    anyRetired &&
      checkbox("retired", "Show retired", Boolean(query.retired), (on) => go({ retired: on && "1" })),
    csvButton("latest", () => chosen().map(csvRecord)),
  );
  return card("All series", controls, tally, results);
}

async function retiredRows(site) {
  const gone = site.streams.map(async (stream) => {
    const [{ presentName }, rows] = await Promise.all([loadOutline(stream), loadRetired([stream])]);
    return rows.filter((row) => presentName(row.name) === row.name);
  });
  const dormant = await loadRows(site.streams.filter((stream) => stream.dormant));
  return [...dormant.map((row) => ({ ...row, date: row.run.date })), ...(await Promise.all(gone)).flat()];
}

export function changeCell(row) {
  if (row.status) return statusTag(row);
  if (row.verdict === "unchanged") return muted("unchanged");
  const believed = row.verdict === "slower" || row.verdict === "faster";
  return believed ? verdictTag(worsening(row.factor, row.better), row.unit) : difference(row.factor);
}

function columnsFor(site, rows) {
  const label = seriesLabeller(rows);
  return [
    {
      title: "Series",
      cell: (row) => label(row, row.slower && "▲ regressed", row.date && `retired ${day(row.date)}`),
    },
    { title: "Trend", class: "trend", cell: (row) => sparkline(site, row) },
    { title: "Latest", class: "number", cell: (row) => quantity(row.value, row.unit) },
    { title: "Change", class: "number", cell: changeCell },
  ];
}

const csvRecord = (row) => ({
  suite: row.stream.suite,
  testbed: row.stream.label,
  name: row.name,
  metric: row.metric,
  value: row.value,
  unit: row.unit,
  status: row.status ?? "ok",
  commit: row.run?.sha,
});
