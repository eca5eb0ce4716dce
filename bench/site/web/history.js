// Puts one series together from the tiles that hold it.

import { sum, unique } from "lists.js";
import { meanOf, needsMeans } from "records.js";
import { loadOutline, loadRetired, loadRuns, loadTile, tileOf } from "store.js";

// About as many runs as a chart can tell apart. Older ones are loaded when asked for.
const FIRST_CHUNKS = 8;

export async function loadHistory(stream, askedName, metric, { whole, maxItems }) {
  const [outline, retired] = await Promise.all([loadOutline(stream), loadRetired([stream])]);
  const name = outline.presentName(askedName);
  const formerNames = outline.formerNames.filter((former) => outline.presentName(former) === name);
  const last = retired.find((row) => row.name === name && row.metric === metric);
  const reached = outline.chunks.slice(0, last && last.chunk + 1);
  const chunks = whole ? reached : reached.slice(-FIRST_CHUNKS);

  const parts = await Promise.all(chunks.map((chunk) => loadPart(chunk, [name, ...formerNames], metric)));
  const loaded = parts.flatMap((part) => part.points);
  const commits = unique(loaded.map((point) => point.run.commit));
  const shown = new Set(commits.slice(maxItems ? -maxItems : 0));
  const points = loaded.filter((point) => shown.has(point.run.commit));
  const limited = maxItems && commits.length >= maxItems;
  return {
    stream,
    name,
    metric,
    formerNames,
    retired: Boolean(last),
    ...likeForLike(points),
    steps: stepsOf(parts).filter((step) => shown.has(step.before.commit)),
    olderRuns: limited ? 0 : sum(reached.slice(0, -chunks.length).map((chunk) => chunk.runs)),
  };
}

async function loadPart(chunk, names, metric) {
  const wanted = (name, itsMetric) => names.includes(name) && itsMetric === metric;
  const tiles = unique(names.map((name) => tileOf(chunk, name))).map((number) =>
    loadTile(chunk, number, wanted),
  );
  const [runs, ...found] = await Promise.all([loadRuns(chunk), ...tiles]);
  const points = found.flat().flatMap((series) => series.points);
  points.sort((a, b) => a.position - b.position);
  for (const point of points) Object.assign(point, { run: runs[point.position], shown: point.value });
  return { runs, points, steps: found.flat().flatMap((series) => series.steps) };
}

/** The second half of a chunk is judged again by the next one, which has seen more of what followed. */
function stepsOf(parts) {
  return parts.flatMap(({ runs, steps }, index) => {
    const runAt = (position) => (position < 0 ? parts[index - 1]?.runs.at(position) : runs[position]);
    return steps
      .filter((step) => index === parts.length - 1 || step.after < Math.floor(runs.length / 2))
      .map((step) => ({ factor: step.factor, before: runAt(step.before), after: runAt(step.after) }))
      .filter((step) => step.before);
  });
}

/** Only values in the newest unit can share an axis. `shown` is the value to draw. */
function likeForLike(all) {
  const traits = (all.findLast((point) => point.value != null) ?? all.at(-1))?.traits;
  const points = all.filter((point) => point.value == null || point.traits.unit === traits.unit);
  const measured = points.filter((point) => point.value != null);
  const asMeans = needsMeans(measured);
  if (asMeans) for (const point of measured) point.shown = meanOf(point);
  return { points, traits, asMeans, otherUnits: all.length - points.length };
}
