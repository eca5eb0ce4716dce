// Multiplies paired ratios along the history. Each was measured on one runner, so runners cancel out.

import { signed, streamName } from "format.js";
import { groups, sum } from "lists.js";
import { worsening } from "records.js";

export function chainedLines(histories, commits) {
  return histories.flatMap(({ stream, points, traits }) => {
    const paired = points.filter((point) => point.ratio > 0 && point.ratioLow > 0);
    // Runners take turns and belong in one chain; devices that measure the same commits each get their own.
    const byCommit = groups(paired, (point) => point.run.commit);
    const together = byCommit.filter((same) => groups(same, ({ run }) => run.machine.hardware).length > 1);
    const deviceOf = (run) => (together.length > byCommit.length / 2 ? run.machine.hardware : "");
    const strands = groups(paired, ({ run }) => `${deviceOf(run)} ${run.branch}`);
    return strands.map((strand) => {
      const { run } = strand[0];
      const name = [
        histories.length > 1 && streamName(stream),
        strands.length > 1 && (deviceOf(run) || run.branch),
      ];
      return {
        name: name.filter(Boolean).join(" · ") || "chained ratio",
        dots: chain(strand, commits, traits.better),
      };
    });
  });
}

/** In logarithms, ratios add, and so do the squares of their independent errors. */
function chain(points, commits, better) {
  const reached = new Map();
  let previous = { level: 0, variance: 0 };
  return groups(points, (point) => point.run.commit).map((all) => {
    const { run } = all.at(-1);
    const repeats = all.filter((point) => point.run.base === run.base);
    const link = sum(repeats.map((point) => Math.log(worsening(point.ratio, better)))) / repeats.length;
    const errors = repeats.map((point) => Math.log(point.ratioHigh / point.ratioLow) / 2 / repeats.length);
    const gap = reached.size > 0 && !reached.has(run.base);
    const base = reached.get(run.base) ?? previous;
    previous = { level: base.level + link, variance: base.variance + sum(errors.map((error) => error ** 2)) };
    reached.set(run.commit, previous);

    const [low, y, high] = [-1, 0, 1].map((side) =>
      Math.exp(previous.level + side * Math.sqrt(previous.variance)),
    );
    const describe = () => [
      `${signed(y)} in all`,
      `${signed(low)} to ${signed(high)}`,
      `this commit ${signed(Math.exp(link))}`,
      gap && "the commits just before its base were not paired, and are left out",
    ];
    return { x: commits.placeOf(run.commit), y, low, high, run, gap, describe };
  });
}
