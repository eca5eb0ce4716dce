// What happened in a series: changes, forecasts, failures, and changes of machine or workload.

import { detail, h, muted } from "dom.js";
import { changeText, day, eventText, intervalText, quantity } from "format.js";
import { changedWorkload, failed } from "history.js";
import {
  changeTag,
  commitLink,
  machineChange,
  rangeLink,
  repositoryUrl,
  shaLink,
  statusTag,
} from "labels.js";
import { groups, pairs } from "lists.js";
import { href, streamQuery } from "route.js";
import { table } from "table.js";

export const NOT_MEASURED = "From a model of the GPU. Nothing here was measured.";
const FEW_SETUPS = 3;
const BASES = {
  paired: "paired",
  exact: "exact",
  bisection: "by bisection",
  history: "against history",
  step: "change point",
  drift: "gradual drift",
};

/** An event has a `kind`, the `run` that showed it, its `history` and `text`, and may be `repeated`. */
export function eventsOf(history) {
  const changes = history.changes.map((change) => {
    const label = eventText(change, history.traits);
    return {
      kind: "change",
      run: change.run,
      change,
      label,
      text: `${label} (${basisOf(change, history.traits)})`,
    };
  });
  const gaps = history.points
    .map((point, index, all) => ({
      kind: failed(point) ? "failure" : "skip",
      run: point.run,
      point,
      text: `${point.status}: ${point.message}`,
      repeated: point.status === all[index - 1]?.status && point.message === all[index - 1]?.message,
    }))
    .filter(({ point }) => point.status);
  const events = [...changes, ...gaps, ...setupChanges(history)];
  return events.map((event) => ({ ...event, history }));
}

/** On each branch, where a commit's values continue none of the lines of the commit before. */
function setupChanges({ readings }) {
  const measured = readings.filter((reading) => reading.value != null);
  const [firstNamed] = measured.map(({ run }) => run.branch).filter(Boolean);
  return groups(measured, ({ run }) => run.branch ?? firstNamed).flatMap((own) =>
    pairs(groups(own, ({ run }) => run.commit)).flatMap(([earlier, later]) =>
      later.flatMap((now) => {
        const before =
          earlier.find((other) => other.line === now.line) ??
          earlier.find((other) => other.run.machine.hardware === now.run.machine.hardware) ??
          earlier.at(-1);
        return differences(before, now).map((text) => ({ kind: "setup", run: now.run, text }));
      }),
    ),
  );
}

function differences(before, after) {
  const [old, now] = [before.traits, after.traits];
  const moved = !now.gpu && before.run.machine.fingerprint !== after.run.machine.fingerprint;
  return [
    moved && `Machine changed: ${machineChange(before.run.machine, after.run.machine)}`,
    changedWorkload(before, after) && "Workload changed",
    before.line !== after.line &&
      !moved &&
      old.statistic !== now.statistic &&
      `From here on, the ${now.statistic}`,
  ].filter(Boolean);
}

function basisOf(change, series) {
  if (change.gpu) return `${change.gpu} forecast, not measured${change.unvalidated ? " or validated" : ""}`;
  if (!change.verdict && series.better !== "unknown") return "not seen when paired";
  if (!change.unconfirmed) return BASES[change.basis];
  return `${BASES[change.basis]}, ${change.mendedBy ? "too brief to confirm" : "unconfirmed"}`;
}

const commitBefore = ({ basis, run, previous }) =>
  basis === "paired" || basis === "forecast" ? (run.base ?? previous?.sha) : (previous?.sha ?? run.base);

/** The lines that say where a change came from, why, and what became of it. */
export function changeDetails(site, change, series) {
  const { run, mendedBy, remaining, causes, culprits = [] } = change;
  const drifted = change.basis === "drift";
  const source = drifted ? "no single commit" : rangeLink(site, commitBefore(change), run.sha);
  return [
    detail(source, `${drifted ? "around " : ""}${day(run.date)}`, basisOf(change, series)),
    !drifted && !culprits.length && run.subject && h("div", { class: "detail clipped" }, run.subject),
    culprits.map((culprit) => culpritLine(site, culprit, series, culprits.length > 1)),
    causeLines(causes),
    mendedBy &&
      detail(["Mended by ", commitLink(site, mendedBy.sha), " ", mendedBy.subject], day(mendedBy.date)),
    !mendedBy && remaining && detail(`Partly taken back: still ${changeText(remaining, series, change.gpu)}`),
    !mendedBy && change.excuse && change.rose && detail(`Not counted: ${change.excuse}`),
  ];
}

export const causeLines = (causes = []) =>
  causes.map(({ file, line, message, kind, base, head }) => {
    const place = file && h("code", null, line ? `${file}:${line}` : file);
    return detail([place, " ", message || `${kind}: ${head}, was ${base}`]);
  });

function culpritLine(site, culprit, series, several) {
  const { commit, subject, pull_request: number, certain = true, reason } = culprit;
  const pull = number && shaLink(repositoryUrl(site, `/pull/${number}`), `#${number}`);
  const naming = [
    h("strong", null, certain ? "Culprit " : "Likely culprit "),
    commitLink(site, commit),
    " ",
    subject,
  ];
  return detail(naming, pull, several && eventText({ ...culprit, rose: true }, series), reason);
}

export function eventTable(site, events, nameOf) {
  function what({ kind, text, point, change, history: { traits, stream } }) {
    if (kind === "setup") return [muted("◆ "), text];
    if (kind !== "change") return statusTag(point);
    const from = change.basis !== "drift" && commitBefore(change);
    const others = href("compare", { ...streamQuery(stream), from, to: change.run.commit });
    const values =
      !change.low && change.old != null && [change.old, change.new].map((y) => quantity(y, traits.unit));
    return [
      changeTag(change, traits),
      detail(values ? values.join(" → ") : intervalText(change, traits, change.gpu)),
      from && detail(h("a", { href: others }, "What else changed?")),
    ];
  }
  function where({ run, point, change, history }) {
    if (change) return [detail(nameOf(history, run)), changeDetails(site, change, history.traits)];
    return [
      detail(nameOf(history, run)),
      detail(commitLink(site, run.sha), day(run.date), run.subject),
      point && h("pre", null, point.message),
    ];
  }
  // Where runners take turns, those events would bury the rest.
  const many = events.filter(({ kind }) => kind === "setup").length > FEW_SETUPS;
  const rank = ({ kind }) => Number(many && kind === "setup");
  const ordered = events
    .filter((event) => !event.repeated)
    .sort((a, b) => rank(a) - rank(b) || b.run.date - a.run.date || b.run.number - a.run.number);
  const columns = [
    { title: "Event", class: "event", cell: what },
    { title: "Commit", cell: where },
  ];
  return table("events", columns, ordered, { pageSize: 10 });
}
