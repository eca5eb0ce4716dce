// A self-contained report: one job's results against their base, with its forecasts, scaling and roofline.

import { csvButton, toolbar } from "controls.js";
import { card, detail, dotted, h, muted } from "dom.js";
import { NOT_MEASURED, causeLines } from "events.js";
import { changeText, count, intervalText, moment, quantity } from "format.js";
import { hasMoved } from "history.js";
import { changeTag, limitText, seriesLabeller, shortSha, statusTag, tag } from "labels.js";
import { highestFirst, naturally, unique } from "lists.js";
import { loadReport } from "store.js";
import { table } from "table.js";
import { failures } from "view-overview.js";
import { RATE_COLUMNS, rooflinePlots } from "view-roofline.js";
import { scalingPlots } from "view-scaling.js";

const WHOLE = { pageSize: 200, stacked: true };
const TIME = { unit: "s" };

export async function report(site, query) {
  const { parts, cases } = await loadReport();
  const listed = (field) =>
    parts.flatMap((part) => part[field].map((item) => ({ ...item, stream: part, run: part.run })));
  const keyOf = ({ run, name, metric = "time" }) => JSON.stringify([run.number, name, metric]);
  const casesByKey = new Map(cases.map((item) => [keyOf(item), item]));
  const rows = listed("rows").map((row) => ({ unit: "", ...casesByKey.get(keyOf(row)), ...row }));
  rows.sort((a, b) => naturally(a.name, b.name));
  const label = seriesLabeller(rows);
  const [forecasts, findings, tunings] = ["forecasts", "findings", "tunings"].map(listed);
  const judged = rows.some((row) => row.verdict);
  const results = resultTable(rows, label, judged);
  return [
    heading(parts, rows),
    unique(parts.flatMap((part) => part.notes)).map((note) =>
      h("p", { class: "caution", role: "note" }, note),
    ),
    failures(rows, label),
    findings.length > 0 && findingTable(findings),
    judged && results,
    forecasts.length > 0 && forecastTable(forecasts),
    rooflinePlots(cases),
    scalingPlots(cases, query),
    tunings.length > 0 && bestConfigurations(tunings),
    !judged && results,
  ];
}

function heading(parts, rows) {
  const runs = parts.map((part) => part.run);
  const sides = runs.map(({ sha, base }) => [sha && shortSha(sha), base && `against base ${shortSha(base)}`]);
  const facts = dotted(
    ...unique(sides.map((side) => side.filter(Boolean).join(" "))),
    ...unique(runs.map((run) => run.machine.device)),
    runs.length > 0 && moment(runs[0].measured / 1000),
    count(rows.length, "result"),
  );
  const suites = unique(parts.map((part) => part.suite)).join(", ") || "No results";
  return h(
    "div",
    { class: "title" },
    h("div", null, h("h1", null, suites), h("p", { class: "muted" }, facts)),
  );
}

function verdictCell(row, series = row) {
  if (row.status) return statusTag(row);
  if (!row.verdict) return muted("–");
  const alone = !hasMoved(row) && !row.likely;
  const interval = row.verdict !== "unchanged" && row.ratio && intervalText(row, series, row.gpu, alone);
  const excuse = row.muted || row.accepted;
  const change = { ...row, excuse, rose: row.verdict === "slower", old: row.base, new: row.value };
  const undecided = row.likely ? `likely ${changeText(row.ratio, series)}` : row.verdict;
  return [
    hasMoved(row) ? changeTag(change, series) : tag("plain", undecided),
    detail(interval),
    detail(row.mean && `mean ${changeText(row.mean.ratio, series)}`),
  ];
}

function resultTable(rows, label, judged) {
  const spread = ({ spread, unit }) =>
    spread?.[0] < spread?.[1] && spread.map((y) => quantity(y, unit)).join(" to ");
  const caseCell = (row) => [
    label(
      row,
      row.accepted && row.verdict === "slower" && "accepted",
      limitText(row),
      row.status === "skipped" && row.message,
      row.reason,
    ),
    causeLines(row.causes),
  ];
  const columns = [
    { title: "Case", cell: caseCell },
    judged && { title: "Base", class: "number", cell: (row) => quantity(row.base, row.unit) },
    {
      title: judged ? "Head" : "Value",
      class: "number",
      cell: (row) => [quantity(row.value, row.unit), detail(spread(row))],
    },
    (judged || rows.some((row) => row.status)) && {
      title: judged ? "Change" : "Status",
      class: "number",
      cell: verdictCell,
    },
    ...(rows.some((row) => row.bandwidth || row.flopRate) ? RATE_COLUMNS : []),
    rows.some((row) => row.speedup) && {
      title: "Against host",
      class: "number",
      cell: (row) => (row.speedup ? changeText(1 / row.speedup, TIME) : "–"),
    },
  ];
  const score = (row) =>
    (row.likely ?? row.verdict) === "slower" ? (row.ratio ?? Infinity) : hasMoved(row) ? 1 - row.ratio : 0;
  const ordered = highestFirst(rows, score);
  return card(
    "Results",
    table("results", columns, ordered, WHOLE),
    toolbar(csvButton("results", () => ordered.map(csvRecord))),
  );
}

function forecastTable(forecasts) {
  const label = seriesLabeller(forecasts);
  const columns = [
    { title: "Case", cell: ({ gpu, ...row }) => [label(row, row.reason), causeLines(row.causes)] },
    {
      title: "GPU",
      class: "number",
      cell: ({ gpu, validated = true }) => [gpu, detail(!validated && "not validated")],
    },
    { title: "Forecast", class: "number", cell: (row) => verdictCell(row, TIME) },
  ];
  const ordered = highestFirst(forecasts, (row) => row.ratio);
  return card(
    "GPU forecasts",
    detail(NOT_MEASURED),
    table("forecasts", columns, ordered, WHOLE),
  );
}

function findingTable(findings) {
  const label = seriesLabeller(findings);
  const describe = (row) => [
    label(row, row.in_base && "in the base too", row.allowed && "allowed"),
    causeLines([row]),
  ];
  const columns = [
    { title: "Case", cell: describe },
    {
      title: "Kind",
      class: "number",
      cell: (row) => tag(row.in_base || row.allowed ? "plain" : "failed", row.kind),
    },
  ];
  return card("Sanitiser findings", table("findings", columns, findings));
}

function bestConfigurations(tunings) {
  const label = seriesLabeller(tunings);
  const columns = [
    { title: "Job", cell: (row) => label({ ...row, name: row.job }) },
    { title: "Fastest", cell: ({ choice }) => choice },
    { title: "Tried", class: "number", cell: ({ tried }) => tried },
    { title: "Runner-up", class: "number", cell: ({ lead }) => changeText(lead, TIME) },
  ];
  return card("Best configurations", table("tunings", columns, tunings, WHOLE));
}

const csvRecord = (row) => ({
  name: row.name,
  metric: row.metric,
  suite: row.stream.suite,
  testbed: row.stream.label,
  hardware: row.run.machine.hardware,
  value: row.value,
  unit: row.unit,
  status: row.status ?? "ok",
  commit: row.run.sha,
  base_commit: row.run.base,
  base_value: row.base,
  verdict: row.verdict,
  ratio: row.ratio,
  ratio_low: row.low,
  ratio_high: row.high,
  bandwidth: row.bandwidth,
  flop_rate: row.flopRate,
  share_of_peak: row.share,
  speedup: row.speedup,
  broken_limit: row.brokenLimit,
});
