// Turns histories into what the timeline draws: a shared axis of commits, and lines of dots along it.

import { changeText, intervalText, percent, quantity } from "format.js";
import { hasMoved, isPaired } from "history.js";
import { groups, pairs, sum } from "lists.js";

/** A run for each commit, oldest first, with `placeOf` to find a commit's place among them. */
export function commitAxis(histories) {
  const runs = histories.flatMap((history) => history.points.map((point) => point.run));
  runs.sort((a, b) => a.date - b.date || a.measured - b.measured);
  const commits = groups(runs, (run) => run.commit).map(([first]) => first);
  const places = new Map(commits.map((run, place) => [run.commit, place]));
  return Object.assign(commits, { placeOf: (commit) => places.get(commit) });
}

/** What a series is measured against where units differ: its first value that is not zero. */
export const referenceOf = ({ readings }) => Math.abs(readings.find((reading) => reading.shown)?.shown ?? 0);

/** A line for each machine and branch, which breaks wherever two values may not be compared. */
export function valueLines(history, commits, nameOf, relative) {
  const scale = relative ? referenceOf(history) : 1;
  const measured = history.readings.filter((reading) => reading.value != null);
  // Imported values belong to the machine that continues them.
  const owners = new Map(measured.map((reading) => [reading.line, nameOf(history, reading.run)]));
  return groups(measured, (reading) => owners.get(reading.line)).map((own) => {
    const dots = groups(own, (reading) => reading.line)
      .flat()
      .map((reading) => valueDot(reading, commits, scale, relative));
    for (const [before, dot] of pairs(dots)) dot.gap = before.reading.line !== dot.reading.line;
    return { name: owners.get(own[0].line) || (history.traits.gpu ? "count" : "value"), history, dots };
  });
}

function valueDot(reading, commits, scale, relative) {
  const { run, shown, low, high, expected, runs, judgement, traits } = reading;
  const between = (from, to) => `${quantity(from, traits.unit)} to ${quantity(to, traits.unit)}`;
  const paired = () => {
    const interval = intervalText(judgement, traits);
    const size = changeText(judgement.ratio, traits) + (interval && ` (${interval})`);
    return hasMoved(judgement) ? size : `${judgement.verdict}, ${size}`;
  };
  const describe = () => [
    quantity(shown, traits.unit),
    relative && `${percent(shown / scale)} of its first value`,
    runs > 1 ? `median of ${runs} runs` : shown !== reading.value && "mean",
    low < high && `spread ${between(low, high)}`,
    expected && `expected ${between(expected[1], expected[2])}`,
    isPaired(reading) && `paired: ${paired()}`,
  ];
  return {
    x: commits.placeOf(run.commit),
    y: shown / scale,
    spread: [low / scale, high / scale],
    band: expected?.slice(1).map((bound) => bound / scale),
    run,
    reading,
    describe,
  };
}

/** Paired ratios multiplied along the history. Each was measured on one runner, so runners cancel out. */
export function trendLines(history, commits, nameOf) {
  const paired = history.readings.filter((reading) => reading.value != null && isPaired(reading));
  // Runners take turns and belong in one chain; machines that measure the same commits each get their own.
  const machineOf = ({ run }) => run.machine.fingerprint;
  const byCommit = groups(paired, ({ run }) => run.commit);
  const sideBySide =
    byCommit.filter((same) => groups(same, machineOf).length > 1).length > byCommit.length / 2;
  const strands = groups(paired, (reading) => `${sideBySide && machineOf(reading)} ${reading.run.branch}`);
  return strands.map((strand) => {
    const { run } = strand[0];
    const name = sideBySide ? [nameOf(history, run)] : [nameOf(history), strands.length > 1 && run.branch];
    return {
      name: name.filter(Boolean).join(" · ") || "paired trend",
      history,
      dots: chain(strand, commits),
    };
  });
}

/** In logarithms, ratios add, and so do the squares of their independent errors. */
function chain(readings, commits) {
  const reached = new Map();
  let previous = { level: 0, variance: 0 };
  return groups(readings, ({ run }) => run.commit).map((all) => {
    const reading = all.at(-1);
    const { run, traits } = reading;
    const repeats = all.filter((other) => other.run.base === run.base).map((other) => other.judgement);
    const link = sum(repeats.map(({ ratio }) => Math.log(ratio))) / repeats.length;
    const errors = repeats.map(({ low, high }) => Math.log(high / low) / 2 / repeats.length);
    const gap = reached.size > 0 && !reached.has(run.base);
    const base = reached.get(run.base) ?? previous;
    previous = { level: base.level + link, variance: base.variance + sum(errors.map((error) => error ** 2)) };
    reached.set(run.commit, previous);

    const [low, y, high] = [-1, 0, 1].map((side) =>
      Math.exp(previous.level + side * Math.sqrt(previous.variance)),
    );
    const describe = () => [
      `${changeText(y, traits)} in all`,
      intervalText({ ratio: y, low, high }, traits),
      `this commit: ${changeText(Math.exp(link), traits)}`,
      gap && "the commits just before its base were not paired, and are left out",
    ];
    return { x: commits.placeOf(run.commit), y, band: [low, high], run, reading, gap, describe };
  });
}
