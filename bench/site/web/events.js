// What happened in a series: steps, failures, and changes of hardware, driver or workload.

import { dotted, h, muted } from "dom.js";
import { day, signed, verdictText } from "format.js";
import { commitLink, rangeLink, statusTag, verdictTag } from "labels.js";
import { groups } from "lists.js";
import { failed, worsening } from "records.js";
import { href, streamQuery } from "route.js";
import { table } from "table.js";

/** Oldest first. An event has a `kind`, the `run` that showed it, and `text`. */
export function eventsOf(history) {
  const failures = history.points
    .filter(failed)
    .map((point) => ({ kind: "failure", run: point.run, point, text: `${point.status}: ${point.message}` }));
  return [...changes(history), ...failures, ...setupChanges(history)].sort((a, b) => a.run.date - b.run.date);
}

/** Paired verdicts, and the change points of commits that have none: the pair knows better than the values. */
function changes({ points, steps, traits }) {
  const paired = new Map(
    points.filter((point) => point.ratioLow != null).map((point) => [point.run.commit, point]),
  );
  const found = (point) => ["slower", "faster"].includes(point?.verdict) && point.run.base;
  const event = (evidence, before, run, factor, judged) => {
    const ratio = judged && traits.better !== "unknown" ? worsening(factor, traits.better) : undefined;
    const label = ratio ? verdictText(ratio, traits.unit) : signed(factor);
    return { kind: "step", evidence, run, before, factor, ratio, label, text: `${label} (${evidence})` };
  };
  const verdicts = [...paired.values()]
    .filter(found)
    .map(({ run, ratio }) => event("paired", run.base, run, worsening(ratio, traits.better), true));
  const others = steps
    .filter(({ after }) => !found(paired.get(after.commit)))
    .map(({ before, after, factor }) => {
      const pair = paired.get(after.commit);
      const denied = pair?.run.base === before.commit && pair.verdict !== "unclear";
      return event(denied ? "not seen when paired" : "change point", before.commit, after, factor, !denied);
    });
  return [...verdicts, ...others];
}

function setupChanges({ points, asMeans }) {
  const commits = groups(
    points.filter((point) => point.value != null),
    (point) => point.run.commit,
  );
  return commits.slice(1).flatMap((now, index) => {
    const earlier = commits[index];
    const isNew = (factOf) => (point) =>
      factOf(point) && earlier.every((other) => factOf(other) && factOf(other) !== factOf(point));
    const moved = now.find(isNew((point) => point.run.machine.fingerprint));
    const restated = !asMeans && now.find(isNew((point) => point.traits.statistic));
    const texts = [
      moved && machineChange(earlier.at(-1).run.machine, moved.run.machine),
      now.some(isNew((point) => point.traits.workload)) && "Workload changed",
      restated && `Statistic changed: ${earlier[0].traits.statistic} → ${restated.traits.statistic}`,
    ];
    return texts.filter(Boolean).map((text) => ({ kind: "setup", run: now[0].run, text }));
  });
}

function machineChange(before, after) {
  if (before.hardware !== after.hardware) return `Hardware changed: ${before.hardware} → ${after.hardware}`;
  const old = new Map(before.facts);
  const changed = after.facts.filter(([key, value]) => old.get(key) !== value);
  const details = changed.map(([key, value]) => `${key} ${old.get(key) ?? "unknown"} → ${value}`);
  return `Machine changed: ${details.join(", ") || "fewer facts are known"}`;
}

export function eventTable(site, { stream, traits }, events) {
  const what = ({ kind, text, label, evidence, point, ratio, before, run }) => {
    if (kind === "failure") return [statusTag(point), h("pre", null, point.message)];
    if (kind === "setup") return [muted("◆ "), text];
    const sides = { ...streamQuery(stream), from: before, to: run.commit };
    const others = h("a", { href: href("compare", sides) }, "What else changed?");
    return [
      ratio ? verdictTag(ratio, traits.unit) : label,
      h("div", { class: "detail" }, dotted(evidence, others)),
    ];
  };
  const where = ({ before, run }) => [
    run.subject,
    h(
      "div",
      { class: "detail" },
      dotted(before ? rangeLink(site, before, run) : commitLink(site, run), day(run.date), run.author),
    ),
  ];
  // Where runners take turns, their changes would bury the rest.
  const newestFirst = (setup) => events.filter((event) => (event.kind === "setup") === setup).reverse();
  const columns = [
    { title: "Event", cell: what },
    { title: "Commit", cell: where },
  ];
  return table(columns, [...newestFirst(false), ...newestFirst(true)], 10);
}
