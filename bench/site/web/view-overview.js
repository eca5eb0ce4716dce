// The first screen: is anything wrong?

import { card, detail, h, muted } from "dom.js";
import { NOT_MEASURED, changeDetails } from "events.js";
import { count, listed, moment, quantity } from "format.js";
import { isFailing, sizeOf } from "history.js";
import { changeTag, commitLink, seriesLabeller, sparkline, stands, statusTag, tag } from "labels.js";
import { highestFirst, sum } from "lists.js";
import { seriesList } from "series-list.js";
import { loadRows } from "store.js";
import { table } from "table.js";

const FIRST_FEW = { pageSize: 4 };
// A change point needs three commits on each side.
const ENOUGH_COMMITS = 6;
const CARDS = {
  regressions: ["Regressions"],
  unconfirmed: ["Unconfirmed", "The next two commits on the same machine will tell these from noise."],
  forecasts: ["GPU forecasts", NOT_MEASURED],
  mended: ["Mended"],
  excused: ["Accepted or muted"],
  improvements: ["Recent improvements"],
};

export async function overview(site, query) {
  const streams = site.streams.filter((stream) => !stream.dormant);
  const rows = await loadRows(streams);
  const label = seriesLabeller(rows);
  const changes = rows.flatMap((row) => row.changes.map((change) => ({ ...change, row })));
  const lists = sorted(changes);
  const cards = Object.keys(CARDS).map((name) => changeCard(site, label, name, lists[name]));
  return [
    headline(site, streams, rows, lists.forecasts),
    failures(rows, label),
    cards.some(Boolean) && h("div", { class: "columns changes" }, cards),
    await seriesList(site, rows, query),
  ];
}

function sorted(changes) {
  const measured = changes.filter((change) => !change.gpu);
  const standing = measured.filter(stands);
  // A revert is told with the regression that it mended.
  const isRevert = ({ verdict, run, row, gpu }) =>
    verdict === "faster" &&
    row.changes.some((other) => other.gpu === gpu && other.mendedBy?.number === run.number);
  return {
    regressions: standing.filter((change) => !change.unconfirmed),
    unconfirmed: standing.filter((change) => change.unconfirmed),
    forecasts: changes.filter((change) => change.gpu && !isRevert(change)),
    mended: measured.filter((change) => change.mendedBy),
    excused: measured.filter((change) => change.verdict === "slower" && change.excuse && !change.mendedBy),
    improvements: measured.filter((change) => change.verdict === "faster" && !isRevert(change)),
  };
}

function verdict(streams, rows, foreseen) {
  const total = (key) => sum(streams.map((stream) => stream[key]));
  const [failing, slower, unconfirmed] = ["failing", "slower", "unconfirmed"].map(total);
  const findings = [
    failing && `${count(failing, "case is", "cases are")} failing`,
    slower && `${count(slower, "series has", "series have")} regressed`,
    unconfirmed && `${count(unconfirmed, "series", "series")} may have regressed`,
  ].filter(Boolean);
  if (failing) return ["failed", "✕", listed(findings)];
  if (findings.length) return ["slower", slower ? "▲" : "?", listed(findings)];
  if (foreseen) return ["forecast", "?", foreseen];
  const commits = ({ spark = "" }) => spark.split(" ").at(-1).length;
  if (rows.some((row) => row.paired || row.changes.length || commits(row) >= ENOUGH_COMMITS))
    return ["faster", "✓", "No regressions found"];
  if (rows.some((row) => row.spark?.includes(" ")))
    return ["plain", "?", "Too few commits since the machine or workload changed to find regressions"];
  if (rows.some((row) => commits(row) > 1)) return ["plain", "?", "Too few commits to find regressions yet"];
  if (rows.some(commits)) return ["plain", "1", "One commit so far: trends appear with the next"];
  return ["plain", "?", "Nothing has been measured yet"];
}

function headline(site, streams, rows, forecasts) {
  const cases = new Set(forecasts.filter(stands).map((change) => change.row)).size;
  const foreseen = cases > 0 && `${count(cases, "case is", "cases are")} forecast to be slower on a GPU`;
  const [kind, sign, text] = verdict(streams, rows, foreseen);
  const run = rows
    .map((row) => row.run)
    .sort((a, b) => a.date - b.date || a.measured - b.measured)
    .at(-1);
  const figure = (amount, name) =>
    h("div", null, h("dt", null, name), h("dd", null, amount.toLocaleString("en")));
  const lines = [
    foreseen && h("p", null, text === foreseen ? "No regression was measured." : `${foreseen}.`),
    run && h("p", null, muted("Latest run "), commitLink(site, run.sha), " ", run.subject),
    run && detail(run.author, moment(run.measured / 1000), run.machine.device),
  ];
  return h(
    "section",
    { class: "card headline" },
    h("div", { class: `sign ${kind}`, "aria-hidden": "true" }, sign),
    h("div", { class: "grow" }, h("h1", null, text), lines),
    h(
      "dl",
      { class: "wide" },
      figure(rows.length, "Series"),
      figure(sum(site.streams.map((s) => s.runs)), "Runs"),
    ),
  );
}

export function failures(rows, label) {
  const failing = rows.filter(isFailing);
  const overLimit = ({ value, unit, brokenLimit }) =>
    `${quantity(value, unit)}; the limit is ${quantity(brokenLimit, unit)}`;
  const columns = [
    { title: "Case", cell: (row) => [label(row), h("pre", null, row.message ?? overLimit(row))] },
    {
      title: "Status",
      class: "number",
      cell: (row) => (row.status ? statusTag(row) : tag("failed", "✕ past its limit")),
    },
  ];
  return failing.length > 0 && card("Failing", table("failing", columns, failing, FIRST_FEW));
}

function changeCard(site, label, name, changes) {
  const [heading, remark] = CARDS[name];
  const columns = [
    { title: "Series", cell: (change) => [label(change.row), changeDetails(site, change, change.row)] },
    {
      title: "Change",
      class: "number",
      cell: (change) => [changeTag(change, change.row), !change.gpu && sparkline(site, change.row)],
    },
  ];
  const ordered = highestFirst(highestFirst(changes, sizeOf), (change) => Number(stands(change)));
  return (
    changes.length > 0 &&
    card([heading, " ", muted(changes.length)], detail(remark), table(name, columns, ordered, FIRST_FEW))
  );
}
