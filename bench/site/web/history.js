// Puts one series together from the tiles that hold it.

import { groupBy, groups, magnitude, sum, unique } from "lists.js";
import { loadCounters, loadOutline, loadRetired, loadRows, loadRuns, loadTile, tileOf } from "store.js";

// About as many runs as a chart can tell apart, unless they take too many files. The rest load on request.
const FIRST_RUNS = 512;
const FIRST_CHUNKS = 16;

/** Undefined where the stream never had the series. */
export async function loadHistory(stream, askedName, metric, { whole, maxItems }) {
  const [outline, ...lists] = await Promise.all([
    loadOutline(stream),
    loadRows([stream]),
    loadCounters([stream]),
    loadRetired([stream]),
  ]);
  const name = outline.presentName(askedName);
  const latest = lists.flat().filter((row) => row.name === name && row.metric === metric);
  if (!latest.length) return undefined;

  const formerNames = outline.formerNames.filter((former) => outline.presentName(former) === name);
  const reached = outline.chunks.filter((chunk) => latest.some((row) => chunk.first <= row.run.number));
  const isRecent = (chunk) => reached.at(-1).first - chunk.first < FIRST_RUNS;
  const chunks = whole ? reached : reached.slice(-FIRST_CHUNKS).filter(isRecent);
  const loading = chunks.map((chunk) => loadParts(chunk, [...formerNames, name], metric));
  const parts = (await Promise.all(loading)).flat();
  const loaded = parts.flatMap((part) => part.points).sort((a, b) => a.run.number - b.run.number);
  const commits = unique(loaded.map((point) => point.run.commit));
  const shown = new Set(commits.slice(maxItems ? -maxItems : 0));
  const all = loaded.filter((point) => shown.has(point.run.commit));
  const { traits } = all.findLast((point) => point.value != null) ?? all.at(-1);
  const points = all
    .filter((point) => point.value == null || point.traits.unit === traits.unit)
    .map((point) => turnedAs(traits, point));
  const limited = maxItems && commits.length >= maxItems;
  return {
    stream,
    name,
    metric,
    formerNames,
    latest,
    traits,
    points,
    readings: readingsOf(points),
    changes: changesOf(parts, traits),
    otherUnits: all.length - points.length,
    olderRuns: limited ? 0 : sum(reached.slice(0, -chunks.length).map((chunk) => chunk.runs)),
  };
}

async function loadParts(chunk, names, metric) {
  const runs = await loadRuns(chunk);
  const wanted = (series) => names.includes(series.name) && series.metric === metric;
  const tiles = unique(names.map((name) => tileOf(chunk, name)));
  const found = (await Promise.all(tiles.map((number) => loadTile(chunk, number, runs, wanted)))).flat();
  return found.sort((a, b) => a.points.at(-1).position - b.points.at(-1).position);
}

/** A paired ratio is above 1 when worse, so it flips where a rule has since turned the series. */
function turnedAs({ better }, point) {
  if (!isPaired(point) || (point.traits.better === "higher") === (better === "higher")) return point;
  const { verdict, ratio, low, high } = point.judgement;
  const opposite = { slower: "faster", faster: "slower" }[verdict] ?? verdict;
  return { ...point, judgement: { verdict: opposite, ratio: 1 / ratio, low: 1 / high, high: 1 / low } };
}

/** As `holds_under` in bench/site/changes.py. */
const holdsUnder = ({ better, tolerance }, change) =>
  (change.gpu || change.better === better) && sizeOf(change) > Math.log1p(tolerance);

/** A change that meets zero is larger than any other. */
export const sizeOf = (change) => (change.ratio == null ? Infinity : magnitude(change.ratio));

/** Only the newest part's open changes hold, and the last word on each change is the true one. */
function changesOf(parts, traits) {
  const final = parts.flatMap((part) => part.final).filter((change) => holdsUnder(traits, change));
  const all = [...final, ...parts.at(-1).open];
  return groups(all, ({ run, line, gpu }) => `${run.number} ${line} ${gpu}`).map((same) => same.at(-1));
}

/** One for each commit on each line: its newest point, paired if any is, with its `runs`' spread. */
export function readingsOf(points) {
  const byCommit = groupBy(points, (point) => `${point.line} ${point.run.commit}`);
  return [...byCommit.values()].map((all) => {
    const measured = all.filter((point) => point.value != null);
    if (all.at(-1).status) return { ...all.at(-1), runs: all.length };
    const low = Math.min(...measured.map((point) => point.low ?? point.shown));
    const high = Math.max(...measured.map((point) => point.high ?? point.shown));
    const values = measured.length > 1 ? measured.map((point) => point.value) : [];
    const { expected } = measured.at(-1);
    const spread = { low: Math.min(low, ...values), high: Math.max(high, ...values) };
    const point = measured.findLast(isPaired) ?? measured.at(-1);
    return { ...point, ...spread, expected, runs: measured.length };
  });
}

export const failed = (point) => Boolean(point.status) && point.status !== "skipped";

/** A muted case may pass its limit, but not crash. */
export const isFailing = (row) => failed(row) || (row.brokenLimit != null && !row.muted);

export const hasMoved = ({ verdict }) => verdict === "slower" || verdict === "faster";

export const isPaired = (point) => point.judgement?.low != null;

/** A line has one workload. Across two, the first of its checksums tells. */
export function changedWorkload(before, after) {
  const [old, now] = [before, after].map((reading) => reading.traits.workload?.split(";")[0]);
  return before.line !== after.line && Boolean(old && now) && old !== now;
}
