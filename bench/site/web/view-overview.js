// The first screen: is anything wrong?

import { card, dotted, h, muted } from "dom.js";
import { count, day, hardwareOf, moment, quantity } from "format.js";
import {
  commitLink,
  difference,
  rangeLink,
  seriesLabeller,
  sparkline,
  statusTag,
  verdictTag,
} from "labels.js";
import { largestFirst, magnitude, sum } from "lists.js";
import { failed } from "records.js";
import { seriesList } from "series-list.js";
import { loadRows } from "store.js";
import { table } from "table.js";

const FIRST_FEW = 4;
// A change point needs three commits on each side.
const ENOUGH_COMMITS = 6;
const LARGE_MOVE = magnitude(1.2);
const EVIDENCE = { paired: "paired", step: "change point", history: "against history" };

export async function overview(site, query) {
  const streams = site.streams.filter((stream) => !stream.dormant);
  const rows = await loadRows(streams);
  const label = seriesLabeller(rows);
  const changes = rows.flatMap((row) => row.changes.map((change) => ({ ...change, row })));
  return [
    headline(site, streams, rows),
    failures(rows, label),
    changes.length > 0 && recentChanges(site, changes, label),
    unconfirmedMoves(site, rows, label),
    await seriesList(site, rows, query),
  ];
}

function verdict(streams, rows) {
  const [failing, slower] = ["failing", "slower"].map((key) => sum(streams.map((stream) => stream[key])));
  const troubles = [
    failing && `${count(failing, "case is", "cases are")} failing`,
    slower && `${count(slower, "series has", "series have")} regressed`,
  ].filter(Boolean);
  if (troubles.length) return [failing ? "failed" : "slower", failing ? "✕" : "▲", troubles.join(", and ")];
  if (rows.some((row) => row.verdict || row.spark?.length >= ENOUGH_COMMITS))
    return ["faster", "✓", "No regressions found"];
  if (rows.some((row) => row.spark?.length > 1))
    return ["plain", "?", "Too few commits to find regressions yet"];
  return ["plain", "1", "One commit so far: trends appear with the next"];
}

function headline(site, streams, rows) {
  const [kind, sign, text] = verdict(streams, rows);
  const runs = rows.map((row) => row.run);
  const run = runs.sort((a, b) => a.date - b.date || a.measured - b.measured).at(-1);
  const figure = (amount, name) =>
    h("div", null, h("dt", null, name), h("dd", null, amount.toLocaleString("en")));
  const latest = run && [
    h("p", null, muted("Latest run "), commitLink(site, run), " ", run.subject),
    h("p", { class: "detail" }, dotted(run.author, moment(run.measured / 1000), hardwareOf(run))),
  ];
  return h(
    "section",
    { class: "card headline" },
    h("div", { class: `sign ${kind}`, "aria-hidden": "true" }, sign),
    h("div", { class: "grow" }, h("h1", null, text), latest),
    h(
      "dl",
      { class: "wide" },
      figure(rows.length, "Series"),
      figure(sum(site.streams.map((s) => s.runs)), "Runs"),
    ),
  );
}

export function failures(rows, label) {
  const failing = rows.filter(failed);
  const columns = [
    { title: "Case", cell: (row) => [label(row), h("pre", null, row.message)] },
    { title: "Status", class: "number", cell: statusTag },
  ];
  return failing.length > 0 && card("Failing", table(columns, failing, FIRST_FEW));
}

function recentChanges(site, changes, label) {
  const describe = ({ row, ratio, before, after, evidence }) => [
    label(row, ratio > 1 && !row.slower && !row.muted && "since recovered"),
    h(
      "div",
      { class: "detail" },
      dotted(rangeLink(site, before, after), day(after.date), EVIDENCE[evidence]),
    ),
    h("div", { class: "detail clipped" }, after.subject),
  ];
  const columns = [
    { title: "Series", cell: describe },
    {
      title: "Change",
      class: "number",
      cell: ({ row, ratio }) => [verdictTag(ratio, row.unit), sparkline(site, row)],
    },
  ];
  const list = (title, found) =>
    card(
      [title, " ", muted(found.length)],
      found.length
        ? table(
            columns,
            largestFirst(found, (change) => change.ratio),
            FIRST_FEW,
          )
        : h("p", { class: "muted" }, "None in the last 30 commits."),
    );
  return h(
    "div",
    { class: "columns changes" },
    list(
      "Recent regressions",
      changes.filter((change) => change.ratio > 1),
    ),
    list(
      "Recent improvements",
      changes.filter((change) => change.ratio < 1),
    ),
  );
}

/** A jump that no verdict was stored for, and that is too new to be a change point. */
function isUnconfirmedMove({ verdict, factor, spark, changes }) {
  if (verdict || changes.length || magnitude(factor) < LARGE_MOVE) return false;
  const earlier = [...spark.slice(0, Math.max(1, spark.length - 2))];
  return earlier.every((letter) => letter < spark.at(-1)) || earlier.every((letter) => letter > spark.at(-1));
}

function unconfirmedMoves(site, rows, label) {
  const moved = rows.filter(isUnconfirmedMove);
  const columns = [
    { title: "Series", cell: (row) => label(row) },
    { title: "Trend", class: "trend", cell: (row) => sparkline(site, row) },
    { title: "Latest", class: "number", cell: (row) => quantity(row.value, row.unit) },
    { title: "Change", class: "number", cell: (row) => difference(row.factor) },
  ];
  const caution = h(
    "p",
    { class: "muted" },
    "Not confirmed: it takes a few more commits to tell these from noise.",
  );
  const largest = largestFirst(moved, (row) => row.factor);
  return (
    moved.length > 0 && card("Large moves in the latest run", caution, table(columns, largest, FIRST_FEW))
  );
}
