// One series through time.

import { chainedLines } from "chain.js";
import { button, checkbox, toolbar } from "controls.js";
import { csvButton } from "csv.js";
import { card, dotted, h, state } from "dom.js";
import { eventTable, eventsOf } from "events.js";
import { count, quantity, signed, streamName, tick } from "format.js";
import { loadHistory } from "history.js";
import { breakable, statusTag } from "labels.js";
import { commitAxis, valueLines } from "lines.js";
import { unique } from "lists.js";
import { go, namesStream } from "route.js";
import { loadLibrary, loadRows } from "store.js";
import { timeline } from "timeline.js";

const DIRECTIONS = { lower: "lower is better", higher: "higher is better" };

export async function series(site, query) {
  const { name = "", metric = "time" } = query;
  const load = (stream) =>
    loadHistory(stream, name, metric, { whole: query.whole, maxItems: site.max_items });
  const named = site.streams.find((stream) => namesStream(query, stream));
  const others = site.streams.filter((stream) => stream !== named);
  const [own, rows] = await Promise.all([named && load(named), loadRows(others), loadLibrary()]);
  const peers = unique(
    rows.filter((row) => row.name === name && row.metric === metric).map((row) => row.stream),
  );

  // A pull request may run on a testbed that stores nothing; the same suite elsewhere is the next best.
  const fallback = peers.find((stream) => stream.suite === query.suite);
  const history = own?.points.length ? own : fallback && (await load(fallback));
  if (!history) {
    const back = h("a", { href: "#" }, "See every series");
    return state(
      name || "No such series",
      "No run of this series is stored. A new one appears once it is merged. ",
      back,
      ".",
    );
  }
  const overlaid = peers.filter(
    (stream) => stream !== history.stream && query.with?.split(",").includes(stream.id),
  );
  const overlays = (await Promise.all(overlaid.map(load))).filter(
    (other) => other.traits?.unit === history.traits.unit,
  );
  const events = eventsOf(history);
  return [
    heading(history),
    card(null, chart(site, query, [history, ...overlays], events), overlayChoices(peers, history, overlaid)),
    events.length > 0 && card("What happened", eventTable(site, history, events)),
  ];
}

function heading({ name, metric, stream, traits, points, formerNames, retired }) {
  const last = points.at(-1);
  const formerly = formerNames.length > 0 && `formerly ${formerNames.join(", ")}`;
  const facts = dotted(
    streamName(stream),
    metric,
    DIRECTIONS[traits.better],
    traits.unchecked && "unchecked",
    formerly,
    retired && "retired",
  );
  return h(
    "div",
    { class: "title" },
    h("div", { class: "grow" }, h("h1", null, breakable(name)), h("p", { class: "muted" }, facts)),
    h("p", { class: "latest" }, last.status ? statusTag(last) : quantity(last.value, traits.unit)),
  );
}

function chart(site, query, histories, events) {
  const [history] = histories;
  const anyPaired = history.points.some((point) => point.ratioLow != null);
  const chained = anyPaired && query.show === "paired";
  const commits = commitAxis(histories);
  const plot = timeline(site, query, {
    title: `${history.name}, commit by commit`,
    commits,
    lines: chained ? chainedLines(histories, commits) : valueLines(histories, commits),
    events: events.filter((event) => !chained || event.kind === "failure" || event.evidence === "paired"),
    bandName: chained ? "uncertainty" : "spread",
    tickText: chained ? signed : (value) => tick(value, history.traits.unit),
  });
  const tab = (show, text) =>
    button(`show-${show}`, text, () => go({ show }), {
      "aria-pressed": String(chained === (show === "paired")),
    });
  const option = (key, text) => checkbox(key, text, Boolean(query[key]), (on) => go({ [key]: on && "1" }));
  const controls = toolbar(
    anyPaired && h("div", { class: "tabs" }, tab("values", "Values"), tab("paired", "Paired trend")),
    option("log", "Log scale"),
    option("outliers", "Fit outliers"),
    h("span", { class: "grow" }),
    plot.zoomButtons,
    csvButton(history.name, () => histories.flatMap(csvRecords)),
  );
  return [controls, plot.figure, remarks(history, commits, chained)];
}

function remarks({ asMeans, otherUnits, olderRuns }, commits, chained) {
  const sentences = [
    chained &&
      "Each commit's paired ratio, multiplied along the history: the code's own trend, whichever runner it got. " +
        "The uncertainty grows with every link.",
    commits.length === 1 && "One commit so far: the line starts with the next.",
    asMeans && !chained && "Older runs recorded means, so means are drawn throughout.",
    otherUnits > 0 && `Not drawn: ${count(otherUnits, "run")} in another unit.`,
    olderRuns > 0 && button("whole", `Load ${count(olderRuns, "older run")}`, () => go({ whole: "1" })),
  ];
  return sentences.filter(Boolean).map((sentence) => h("p", { class: "detail" }, sentence));
}

function overlayChoices(peers, history, overlaid) {
  const choice = (stream) =>
    checkbox(`with-${stream.id}`, streamName(stream), overlaid.includes(stream), (on) => {
      const next = on ? [...overlaid, stream] : overlaid.filter((other) => other !== stream);
      go({ with: next.map(({ id }) => id).join(",") });
    });
  const choices = peers.filter((stream) => stream !== history.stream).map(choice);
  return choices.length > 0 && toolbar(h("strong", null, "Overlay"), choices);
}

const csvRecords = ({ stream, name, metric, points }) =>
  points.map(({ run, traits, ...point }) => ({
    commit: run.sha,
    date: new Date(run.date * 1000).toISOString(),
    subject: run.subject,
    suite: stream.suite,
    testbed: stream.label,
    hardware: run.machine.hardware,
    name,
    metric,
    value: point.value,
    low: point.low,
    high: point.high,
    unit: traits.unit,
    statistic: traits.statistic,
    status: point.status ?? "ok",
    paired_ratio: point.ratioLow != null ? point.ratio : undefined,
  }));
