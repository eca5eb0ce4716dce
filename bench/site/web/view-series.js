// One series through time.

import { button, checkbox, csvButton, select, toolbar } from "controls.js";
import { card, detail, dotted, h, state } from "dom.js";
import { NOT_MEASURED, eventTable, eventsOf } from "events.js";
import { changeText, count, isoDate, number, quantity, streamName, tick } from "format.js";
import { isPaired, loadHistory } from "history.js";
import { breakable, limitText, setupNamer, sparkline, statusTag } from "labels.js";
import { commitAxis, referenceOf, trendLines, valueLines } from "lines.js";
import { groups, naturally, unique } from "lists.js";
import { go, seriesHref, streamQuery } from "route.js";
import { loadCounters, loadLibrary, loadRows } from "store.js";
import { streamsNamed } from "streams.js";
import { table } from "table.js";
import { timeline } from "timeline.js";

const DIRECTIONS = { lower: "lower is better", higher: "higher is better" };
const MOST_CHECKBOXES = 6;

export async function series(site, query, settle) {
  loadLibrary().catch(() => {}); // Beside the data, not after it. The chart says so if it fails.
  const { name = "", metric = "time" } = query;
  const options = { whole: query.whole, maxItems: site.max_items };
  const load = (row) => row && loadHistory(row.stream, row.name, row.metric, options);
  const [stream] = streamsNamed(site.streams, query);
  const [own, ...lists] = await Promise.all([
    stream && load({ stream, name, metric }),
    loadRows(site.streams),
    loadCounters(site.streams.filter((each) => each.suite === (stream?.suite ?? query.suite))),
  ]);
  const relatives = groups(
    lists.flat().filter((row) => row.name === (own?.name ?? name)),
    idOf,
  ).map(([row]) => row);

  // A pull request may run on a testbed that stores nothing; the same suite elsewhere is the next best.
  const history =
    own ?? (await load(relatives.find((row) => row.stream.suite === query.suite && row.metric === metric)));
  if (!history) {
    const explanation = "No run of this series is stored. A new one appears once it is merged. ";
    return state(name || "No such series", explanation, h("a", { href: "#" }, "See every series"), ".");
  }
  if (own) settle(streamQuery(stream));
  const peers = relatives.filter((row) => (row.stream === history.stream) !== (row.metric === metric));
  const overlaid = peers.filter((row) => overlayIds(query, metric).includes(idOf(row)));
  const histories = [history, ...(await Promise.all(overlaid.map(load)))];
  const nameOf = lineNamer(histories);
  const events = histories.flatMap(eventsOf);
  const asked = [query.suite, query.testbed].filter(Boolean).join(" · ");
  return [
    heading(history),
    !own &&
      h(
        "p",
        { class: "caution", role: "note" },
        `${asked} has no run of this series. This is ${streamName(history.stream)}.`,
      ),
    card(null, chart(site, query, histories, events, nameOf), relativesBar(history, peers, overlaid)),
    events.length > 0 && card("What happened", eventTable(site, events, nameOf)),
    counters(site, relatives, history.stream),
  ];
}

function counters(site, relatives, stream) {
  const all = relatives.filter((row) => row.gpu && row.stream === stream);
  const hasVaried = ({ spark }) => unique(spark).length > 1;
  const zeros = all.filter((row) => !row.value && !hasVaried(row));
  const rows = [...all.filter(hasVaried), ...all.filter((row) => row.value && !hasVaried(row))];
  const link = (row) => h("a", { href: seriesHref(row) }, row.metric);
  const columns = [
    { title: "Counter", cell: link },
    { title: "Trend", class: "trend", cell: (row) => sparkline(site, row) },
    { title: "Latest", class: "number", cell: (row) => quantity(row.value, row.unit) },
  ];
  const idle = zeros.length > 0 && h("p", { class: "detail" }, "At zero: ", dotted(...zeros.map(link)));
  return all.length > 0 && card("GPU counters", detail(NOT_MEASURED), table("counters", columns, rows), idle);
}

const idOf = ({ stream, metric }) => `${stream.id}:${encodeURIComponent(metric)}`;

/** An id may leave out the metric where it is the chart's own. */
const overlayIds = (query, metric) =>
  (query.with?.split(",") ?? []).map((id) => (id.includes(":") ? id : idOf({ stream: { id }, metric })));

/** Names a history, or a run in it, by what sets it apart on this chart. */
function lineNamer(histories) {
  const varies = (factOf) => unique(histories.map(factOf)).length > 1;
  const facts = [(history) => streamName(history.stream), (history) => history.metric].filter(varies);
  const namers = new Map(
    histories.map((history) => [history, setupNamer(history.points.map(({ run }) => run))]),
  );
  return (history, run) => {
    const setup = run && !history.traits.gpu && namers.get(history)(run);
    return [...facts.map((factOf) => factOf(history)), setup].filter(Boolean).join(" · ");
  };
}

function heading({ name, metric, stream, traits, latest, formerNames }) {
  const facts = dotted(
    streamName(stream),
    metric,
    DIRECTIONS[traits.better],
    traits.gpu ? `counted for ${traits.gpu}, not measured` : traits.exact && "exact",
    traits.limit != null && `limit ${quantity(traits.limit, traits.unit)}`,
    traits.muted && "muted",
    traits.unchecked && "unchecked",
    formerNames.length > 0 && `formerly ${formerNames.join(", ")}`,
    latest[0].retired && "retired",
  );
  const setupOf = setupNamer(latest.map((row) => row.run));
  const value = (row) =>
    h(
      "div",
      null,
      h("p", { class: "latest" }, row.status ? statusTag(row) : quantity(row.value, row.unit)),
      detail(setupOf(row.run), limitText(row)),
    );
  const naming = h(
    "div",
    { class: "grow" },
    h("h1", null, breakable(name)),
    h("p", { class: "muted" }, facts),
  );
  return h("div", { class: "title" }, naming, latest.map(value));
}

function chart(site, query, histories, events, nameOf) {
  const [history] = histories;
  const hasPairs = ({ readings }) => readings.some((reading) => reading.value != null && isPaired(reading));
  const chained = hasPairs(history) && query.show === "paired";
  const relative = !chained && unique(histories.map(({ traits }) => traits.unit)).length > 1;
  const commits = commitAxis(histories);
  const drawn = histories.filter((each) => (chained ? hasPairs(each) : !relative || referenceOf(each)));
  const lines = drawn.flatMap((each) => (chained ? trendLines : valueLines)(each, commits, nameOf, relative));
  const left = histories.filter((each) => !lines.some((line) => line.history === each));
  const sentences = remarks(histories, left, { commits, chained, relative, nameOf });
  if (!lines.length)
    return h("p", { class: "state" }, "There is nothing to draw: no run of this series has given a value.");

  const plot = timeline(site, query, {
    title: `${history.name}, commit by commit`,
    commits,
    lines,
    events: events.filter(
      ({ change, kind }) => !chained || (change ? change.basis === "paired" : kind !== "skip"),
    ),
    limit: chained || relative ? undefined : history.traits.limit,
    bandName: chained ? "uncertainty" : "expected range",
    tickText(value) {
      if (chained) return changeText(value, history.traits);
      return relative ? `${number(value * 100)}%` : tick(value, history.traits.unit);
    },
  });
  const tab = (show, text) =>
    button(`show-${show}`, text, () => go({ show }), {
      "aria-pressed": String(chained === (show === "paired")),
    });
  const option = (key, text) => checkbox(key, text, Boolean(query[key]), (on) => go({ [key]: on && "1" }));
  const records = () => (chained ? lines.flatMap(trendRecords) : histories.flatMap(valueRecords));
  const controls = toolbar(
    hasPairs(history) && h("div", { class: "tabs" }, tab("values", "Values"), tab("paired", "Paired trend")),
    option("log", "Log scale"),
    option("outliers", "Fit outliers"),
    h("span", { class: "grow" }),
    plot.zoomButtons,
    csvButton(history.name, records),
  );
  return [controls, plot.figure, sentences];
}

function remarks(histories, left, { commits, chained, relative, nameOf }) {
  const restated = ({ readings }) => readings.some(({ runs, shown, value }) => runs === 1 && shown !== value);
  const reason = chained
    ? "it was never paired"
    : relative
      ? "it has no value other than 0"
      : "it has no value";
  const olderRuns = Math.max(...histories.map((history) => history.olderRuns));
  const sentences = [
    chained &&
      "Each commit's paired ratio, multiplied along the history: the code's own trend, on any runner. " +
        "The uncertainty grows with every link.",
    relative && "The units differ, so each series is drawn relative to its first value.",
    ...left.map((history) => `Not drawn: ${nameOf(history)}, because ${reason}.`),
    ...histories.map(
      (history) =>
        history.otherUnits > 0 &&
        `Not drawn: ${count(history.otherUnits, "run")} in another unit than ${history.traits.unit}.`,
    ),
    commits.length === 1 && "One commit so far: the line starts with the next.",
    !chained &&
      histories.some(restated) &&
      "Older runs recorded means, so the line that they began goes on in means.",
    olderRuns > 0 && button("whole", `Load ${count(olderRuns, "older run")}`, () => go({ whole: "1" })),
  ];
  return sentences.filter(Boolean).map((sentence) => h("p", { class: "detail" }, sentence));
}

/** The case's other metrics on this testbed, and this metric on the other testbeds. */
function relativesBar(history, peers, overlaid) {
  const nameOf = (row) => (row.stream === history.stream ? row.metric : streamName(row.stream));
  const overlay = (rows) => go({ with: rows.map(idOf).join(",") });
  const toggle = (row) => (on) =>
    overlay(on ? [...overlaid, row] : overlaid.filter((other) => other !== row));
  const boxes = peers.length > MOST_CHECKBOXES ? overlaid : peers;
  const others = peers.filter((row) => !boxes.includes(row));
  const add = (id) => toggle(others.find((row) => idOf(row) === id))(true);
  const metrics = [history, ...peers.filter((row) => row.stream === history.stream)]
    .map((row) => row.metric)
    .sort(naturally);
  return toolbar(
    metrics.length > 1 &&
      select(
        "metric",
        "Metric",
        metrics.map((metric) => [metric, metric]),
        history.metric,
        (metric) => go({ metric, with: "" }),
      ),
    others.length > 0 &&
      select("add", "Overlay", [["", "Choose"], ...others.map((row) => [idOf(row), nameOf(row)])], "", add),
    !others.length && boxes.length > 0 && h("strong", null, "Overlay"),
    boxes.map((row) => checkbox(`with-${idOf(row)}`, nameOf(row), overlaid.includes(row), toggle(row))),
  );
}

const identity = ({ stream, name, metric }, run) => ({
  commit: run.sha,
  date: isoDate(run.date),
  subject: run.subject,
  suite: stream.suite,
  testbed: stream.label,
  hardware: run.machine.hardware,
  fingerprint: run.machine.fingerprint,
  branch: run.branch,
  name,
  metric,
});

/** A row for each dot or gap of the chart. */
const valueRecords = (history) =>
  history.readings.map((reading) => ({
    ...identity(history, reading.run),
    value: reading.shown,
    low: reading.low,
    high: reading.high,
    unit: reading.traits.unit,
    statistic: reading.runs === 1 && reading.shown !== reading.value ? "mean" : reading.traits.statistic,
    runs: reading.runs,
    expected_low: reading.expected?.[1],
    expected_high: reading.expected?.[2],
    status: reading.status ?? "ok",
    paired_ratio: isPaired(reading) ? reading.judgement.ratio : undefined,
  }));

const trendRecords = ({ history, dots }) =>
  dots.map(({ run, reading, y, band }) => ({
    ...identity(history, run),
    base: run.base,
    paired_ratio: reading.judgement.ratio,
    paired_low: reading.judgement.low,
    paired_high: reading.judgement.high,
    trend: y,
    trend_low: band[0],
    trend_high: band[1],
  }));
