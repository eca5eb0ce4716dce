// Any two commits, side by side.

import { csvButton, liveSettings, matcher, select, toolbar } from "controls.js";
import { card, detail, dotted, h, muted, replace, state, title } from "dom.js";
import { changeText, count, day, eventText, quantity, streamName } from "format.js";
import { changedWorkload, hasMoved, isPaired, readingsOf } from "history.js";
import { machineChange, rangeLink, seriesLabeller, shortSha, statusTag } from "labels.js";
import { groups, highestFirst, magnitude, naturally, unique } from "lists.js";
import { go } from "route.js";
import { loadOutline, loadRuns, loadTile } from "store.js";
import { forStream, offer } from "streams.js";
import { table } from "table.js";

const hasDirection = (row) => row.series.better !== "unknown";
const SHOWN = {
  "": ["All", () => true],
  moved: ["Beyond the noise", (row) => row.moved],
  worse: ["Worse", (row) => hasDirection(row) && row.ratio > 1],
  better: ["Better", (row) => hasDirection(row) && row.ratio < 1],
  other: ["Not comparable", (row) => row.ratio == null],
};

/** A counter that moved goes between the worse and the better, since it may explain either. */
function badness(row) {
  if (row.failing) return Infinity;
  if (hasDirection(row)) return row.ratio;
  return row.moved ? 1 : undefined;
}

const ORDERS = {
  "": ["Worst first", badness],
  best: ["Best first", (row) => (hasDirection(row) ? -row.ratio : undefined)],
  size: ["Size of change", (row) => magnitude(row.ratio)],
  name: ["Name", () => 0],
};
const optionsOf = (choices) => Object.entries(choices).map(([value, [text]]) => [value, text]);
const chosenOf = (choices, value) => choices[Object.hasOwn(choices, value) ? value : ""][1];

const hasTwoRuns = (stream) => stream.runs > 1;

export const compare = (site, query, settle) =>
  forStream(site, query, settle, hasTwoRuns, async (stream, streamChoice) => {
    const { chunks, presentName } = await loadOutline(stream);
    const parts = await Promise.all(chunks.map(async (chunk) => ({ chunk, runs: await loadRuns(chunk) })));
    const commits = groups(
      parts.flatMap((part) => part.runs),
      (run) => run.commit,
    )
      .map(([first]) => first)
      .reverse();
    if (commits.length < 2) {
      const others = site.streams.filter((other) => other !== stream && hasTwoRuns(other));
      return state(
        "Nothing to compare yet",
        `${streamName(stream)} has been measured at one commit only.`,
        offer(others),
      );
    }

    const find = (start) => start && commits.find((run) => run.commit.startsWith(start));
    const to = find(query.to) || commits[0];
    const earlier = commits.slice(commits.indexOf(to) + 1);
    const from = find(query.from) || earlier.find((run) => run.branch === to.branch) || earlier[0] || to;
    const controls = h("div", { class: "toolbar even" }, streamChoice, commitChoices(commits, from, to));
    const missing = [query.from, query.to].filter((start) => start && !find(start)).map(shortSha);
    if (missing.length) {
      const alert = h(
        "p",
        { role: "alert" },
        `${streamName(stream)} has no run of ${missing.join(" or ")}. `,
      );
      const instead = { from: from.commit, to: to.commit };
      const onclick = () => go(instead);
      const button = h("button", { onclick }, `Compare ${shortSha(from.commit)} with ${shortSha(to.commit)}`);
      return [title("Compare two commits"), card(null, controls, alert, toolbar(button))];
    }
    settle({ from: from.commit, to: to.commit });
    const series = await seriesAt(parts, [from.commit, to.commit], presentName);
    const rows = series.flatMap((own) => pairUp(own, from, to)).map((row) => ({ ...row, stream }));
    rows.sort((a, b) => naturally(a.name, b.name));
    return [title("Compare two commits"), card(null, controls, comparison(site, query, rows, from, to))];
  });

function commitChoices(commits, from, to) {
  const branches = unique(commits.map((run) => run.branch)).filter(Boolean).length > 1;
  const text = (run) =>
    [shortSha(run.commit), branches && run.branch, day(run.date), run.subject].filter(Boolean);
  const options = commits.map((run) => [run.commit, text(run).join(" · ")]);
  const choice = (key, label, run) =>
    select(key, label, options, run.commit, (commit) =>
      go({ from: from.commit, to: to.commit, [key]: commit }),
    );
  return [choice("from", "From", from), choice("to", "To", to)];
}

function comparison(site, query, rows, from, to) {
  const [total, results] = [h("span", { role: "status" }), h("div")];
  const settings = liveSettings(query, draw);
  const columns = columnsFor(rows, from, to);
  function chosen() {
    const { q, metric, only, sort } = settings.values;
    const wanted = (row) => (metric ? row.metric === metric : !row.gpu || row.moved);
    const found = rows.filter(wanted).filter(matcher(q));
    return highestFirst(found.filter(chosenOf(SHOWN, only)), chosenOf(ORDERS, sort));
  }
  function draw() {
    const found = chosen();
    total.textContent = `${found.length.toLocaleString("en")} of ${count(rows.length, "series", "series")}`;
    replace(
      results,
      found.length ? table("comparison", columns, found, { stacked: true }) : "No series matches.",
    );
  }

  draw();
  const machines = unique(rows.map((row) => row.machines).filter(Boolean));
  const noise = "Differences between separate runs include the runner's noise: they are not verdicts.";
  const paired = rows.some((row) => row.paired) && "A paired change is from one job that ran both commits.";
  const counters = rows.some((row) => row.gpu) && "Of the GPU counters, only those that moved are listed.";
  return [
    toolbar(
      settings.search(),
      settings.filter(
        "metric",
        "Metric",
        rows.map((row) => row.metric),
      ),
      settings.choice("only", "Show", optionsOf(SHOWN)),
      settings.choice("sort", "Order", optionsOf(ORDERS)),
      csvButton("comparison", () => chosen().map((row) => csvRecord(row, from, to))),
    ),
    machines.length > 0 &&
      h(
        "p",
        { class: "caution", role: "note" },
        `The machine changed too (${machines.join("; ")}), so a difference may not be the code's.`,
      ),
    h("p", { class: "detail" }, dotted(rangeLink(site, from.sha, to.sha), total, noise, paired, counters)),
    results,
  ];
}

/** For each series, its readings at these commits. */
async function seriesAt(parts, commits, presentName) {
  const tiles = parts.flatMap(({ chunk, runs }) => {
    const wanted = runs.map((run) => commits.includes(run.commit) && run);
    return wanted.some(Boolean)
      ? Array.from({ length: chunk.tiles }, (_, number) => loadTile(chunk, number, wanted))
      : [];
  });
  const found = (await Promise.all(tiles)).flat().filter(({ points }) => points.length);
  return groups(found, ({ name, metric }) => JSON.stringify([presentName(name), metric])).map((same) => ({
    name: presentName(same[0].name),
    metric: same[0].metric,
    readings: readingsOf(same.flatMap(({ points }) => points)),
  }));
}

/** A row for each reading of the later commit, against the likest reading of the earlier. */
function pairUp({ name, metric, readings }, from, to) {
  const [earlier, later] = [from, to].map((side) => readings.filter(({ run }) => run.commit === side.commit));
  const likeness = (after) => (before) =>
    4 * (before.line === after.line) +
    2 * (before.run.machine.fingerprint === after.run.machine.fingerprint) +
    (before.run.machine.hardware === after.run.machine.hardware);
  const sides = later.map((after) => [highestFirst(earlier, likeness(after))[0], after]);
  return (later.length ? sides : earlier.map((before) => [before])).map(([before, after]) => {
    const { run, traits } = after?.status && before ? { ...before, run: after.run } : (after ?? before);
    const failing = after?.status && after.status !== "skipped";
    return {
      name,
      metric,
      run,
      series: traits,
      gpu: traits.gpu,
      before,
      after,
      failing,
      ...difference(before, after),
    };
  });
}

function difference(before, after) {
  if (!before || !after) return { note: before ? "not run" : "new" };
  if (before.status || after.status) return { note: after.message ?? before.message };
  const [old, now] = [before.traits, after.traits];
  const sameLine = before.line === after.line;
  if (old.unit !== now.unit) return { note: "unit changed" };
  if (changedWorkload(before, after)) return { note: "workload changed" };
  const asMeans = !sameLine && old.statistic !== now.statistic;
  const meanOf = (reading) =>
    /^(mean|reported)$/.test(reading.traits.statistic) ? reading.shown : reading.mean;
  const values = [before, after].map((reading) => (asMeans ? meanOf(reading) : reading.shown));
  if (values.includes(undefined)) return { note: "statistic changed" };

  // Both commits ran on one machine, which says more than two runs on whichever runners they got.
  if (isPaired(after) && after.run.base === before.run.sha)
    return { ratio: after.judgement.ratio, moved: hasMoved(after.judgement), paired: after.judgement };

  const ratio = worseRatio(...values, now.better);
  const [, low, high] = after.expected ?? before.expected ?? [];
  const machines = !now.gpu && machineChange(before.run.machine, after.run.machine);
  const beyondNoise = now.exact ? ratio !== 1 : Math.abs(values[1] - values[0]) > (high - low) / 2;
  return {
    ratio,
    machines,
    moved: beyondNoise,
    note: [machines && "other machine", asMeans && "of the means"].filter(Boolean).join(", "),
  };
}

/** As in bench/stats/ratios.py: above 1 is worse, and 0 or infinite where the change meets zero. */
function worseRatio(before, after, better) {
  if (before === after) return 1;
  const worse = after > before === (better !== "higher");
  if (Math.min(before, after) <= 0 && Math.max(before, after) >= 0) return worse ? Infinity : 0;
  const size = Math.exp(magnitude(after / before));
  return worse ? size : 1 / size;
}

const finite = (ratio) => (ratio > 0 && ratio < Infinity ? Number(ratio.toPrecision(9)) : undefined);

function columnsFor(rows, from, to) {
  const label = seriesLabeller(rows);
  const value = (side) => (side?.status ? statusTag(side) : quantity(side?.shown, side?.traits.unit));
  function change({ ratio, note, before, after, series, moved, paired }) {
    if (ratio == null) return muted(before?.status || after?.status ? "–" : note);
    const size = { ratio: finite(ratio), rose: ratio > 1, old: before.shown, new: after.shown };
    const text = series.exact || !size.ratio ? eventText(size, series) : changeText(ratio, series);
    const basis = paired && (moved ? "paired" : `paired: ${paired.verdict}`);
    return [moved ? h("strong", null, text) : text, detail(note, basis)];
  }
  return [
    { title: "Series", cell: (row) => label(row, (row.before?.status || row.after?.status) && row.note) },
    { title: shortSha(from.commit), class: "number", cell: (row) => value(row.before) },
    { title: shortSha(to.commit), class: "number", cell: (row) => value(row.after) },
    { title: "Change", class: "number", cell: change },
    { title: "Better · worse", class: "wide balance", cell: balance },
  ];
}

/** A bar to the right for worse and to the left for better; a doubling fills its half. Noise is grey. */
function balance(row) {
  if (row.ratio == null || !hasDirection(row)) return undefined;
  const length = Math.min(1, magnitude(row.ratio) / Math.LN2) * 50;
  const style = `width: ${length}%; margin-left: ${row.ratio > 1 ? 50 : 50 - length}%`;
  const tone = row.moved && (row.ratio > 1 ? "slower" : "faster");
  return h("div", { class: tone, style, "aria-hidden": "true" });
}

const csvRecord = (
  { stream, run, name, metric, series, before, after, ratio, note, machines, paired },
  from,
  to,
) => ({
  suite: stream.suite,
  testbed: stream.label,
  hardware: run.machine.hardware,
  name,
  metric,
  from_commit: from.sha,
  to_commit: to.sha,
  from: before?.shown,
  to: after?.shown,
  unit: series.unit,
  better: series.better,
  ratio: finite(ratio),
  note: paired ? "paired" : machines || note,
});
