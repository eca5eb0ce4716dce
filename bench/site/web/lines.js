// Turns histories into what the timeline draws: a shared axis of commits, and lines of dots along it.

import { hardwareOf, quantity, signed, streamName } from "format.js";
import { groups, median, unique } from "lists.js";

/** A run for each commit, oldest first, with `placeOf` to find a commit's place among them. */
export function commitAxis(histories) {
  const runs = histories.flatMap((history) => history.points.map((point) => point.run));
  runs.sort((a, b) => a.date - b.date || a.measured - b.measured);
  const commits = groups(runs, (run) => run.commit).map(([first]) => first);
  const places = new Map(commits.map((run, place) => [run.commit, place]));
  return Object.assign(commits, { placeOf: (commit) => places.get(commit) });
}

/** A line for each machine and branch, since values from different ones say nothing about each other. */
export function valueLines(histories, commits) {
  return histories.flatMap(({ stream, points, traits }) => {
    const measured = points.filter((point) => point.shown != null);
    const branches = unique(measured.map((point) => point.run.branch).filter(Boolean));
    const branchOf = (run) => branches.length > 1 && run.branch;
    const tracks = groups(measured, ({ run }) => `${run.machine.fingerprint} ${branchOf(run)}`);
    const runs = tracks.map(([first]) => first.run);
    return tracks.map((track, index) => {
      const run = runs[index];
      const name = [
        histories.length > 1 && streamName(stream),
        hardwareOf(run) || (tracks.length > 1 && "unknown machine"),
        ...distinguishingFacts(run.machine, runs),
        branchOf(run),
      ];
      const dots = groups(track, (point) => point.run.commit).map((repeats) =>
        dotOf(repeats, commits, traits.unit),
      );
      dots.sort((a, b) => a.x - b.x);
      for (const [before, dot] of d3.pairs(dots))
        dot.gap = before.workload && dot.workload !== before.workload;
      return { name: name.filter(Boolean).join(" · ") || "value", dots };
    });
  });
}

/** What tells a machine from others that go by the same name, such as its driver. */
function distinguishingFacts(machine, runs) {
  const namesakes = runs.filter((run) => run.machine.hardware === machine.hardware);
  return machine.facts
    .filter(([key, value]) => namesakes.some((run) => new Map(run.machine.facts).get(key) !== value))
    .map((fact) => fact.join(" "));
}

/** The runs of one commit are one dot: their median, with a spread that holds them all. */
function dotOf(repeats, commits, unit) {
  const last = repeats.at(-1);
  const y = median(repeats.map((point) => point.shown));
  const low = Math.min(...repeats.map((point) => point.low ?? point.shown));
  const high = Math.max(...repeats.map((point) => point.high ?? point.shown));
  const describe = () => [
    quantity(y, unit),
    low < high && `${quantity(low, unit)} to ${quantity(high, unit)}`,
    repeats.length > 1 && `${repeats.length} runs`,
    last.ratioLow != null && `paired: ${last.verdict}, ${signed(last.ratio)}`,
  ];
  return {
    x: commits.placeOf(last.run.commit),
    y,
    low,
    high,
    run: last.run,
    workload: last.traits.workload,
    describe,
  };
}
