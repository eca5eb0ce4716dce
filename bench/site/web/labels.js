// Small pieces that several views show: commits, machines, verdicts, names and sparklines.

import { detail, h, svg } from "dom.js";
import { eventText, quantity } from "format.js";
import { failed } from "history.js";
import { groups, unique } from "lists.js";
import { seriesHref } from "route.js";

const STATUS_WORDS = { wrong: "wrong result", error: "error", timeout: "timed out", skipped: "skipped" };

export const shortSha = (sha) => (/^[0-9a-f]+$/.test(sha) ? sha.slice(0, 7) : sha);

export function repositoryUrl(site, path = "") {
  const url = site.repository_url;
  return /^https?:\/\//.test(url) ? url.replace(/\/$/, "") + path : undefined;
}

export const commitUrl = (site, sha) => sha && repositoryUrl(site, `/commit/${encodeURIComponent(sha)}`);

export const shaLink = (url, text) => h(url ? "a" : "span", { class: "sha", href: url }, text);

export const commitLink = (site, sha) => sha && shaLink(commitUrl(site, sha), shortSha(sha));

/** The commits after `before`, up to `after`. */
export function rangeLink(site, before, after) {
  if (!before || !after || before === after) return commitLink(site, after);
  const path = `/compare/${encodeURIComponent(before)}...${encodeURIComponent(after)}`;
  return shaLink(repositoryUrl(site, path), `${shortSha(before)}…${shortSha(after)}`);
}

export const tag = (kind, text) => h("span", { class: `tag ${kind}` }, text);

export const statusTag = (point) =>
  failed(point) ? tag("failed", `✕ ${STATUS_WORDS[point.status]}`) : tag("plain", point.status);

export const limitText = ({ brokenLimit, unit }) =>
  brokenLimit != null && `past its limit of ${quantity(brokenLimit, unit)}`;

/** Only what was measured and confirmed is filled in. */
export function changeTag(change, series) {
  if (change.mendedBy) return tag("plain", `was ${eventText(change, series)}`);
  if (change.excuse && change.rose && !change.gpu) return tag("plain", eventText(change, series));
  const kind = [change.verdict ?? "plain", change.gpu && "forecast", change.unconfirmed && "unconfirmed"];
  const sign = !change.gpu && change.verdict ? { slower: "▲ ", faster: "▼ " }[change.verdict] : "";
  return tag(kind.filter(Boolean).join(" "), sign + eventText(change, series));
}

/** Lets a long name wrap at its punctuation. */
export const breakable = (name) => name.split(/(?<=[/,[]|::)/).map((part) => [part, h("wbr")]);

/** How one machine differs from another, such as `driver 1 → 2`. */
export function machineChange(before, after) {
  if (before.hardware !== after.hardware) return `${before.hardware} → ${after.hardware}`;
  const [old, now] = [new Map(before.facts), new Map(after.facts)];
  const changed = unique([...now.keys(), ...old.keys()]).filter((key) => old.get(key) !== now.get(key));
  return changed
    .map((key) => `${key} ${old.get(key) ?? "unknown"} → ${now.get(key) ?? "unknown"}`)
    .join(", ");
}

/** A function that names a run by just what sets it apart among `runs`: its device, driver or branch. */
export function setupNamer(runs) {
  const machines = groups(runs, (run) => run.machine.fingerprint).map(([run]) => run.machine);
  const names = new Map(machines.map((machine) => [machine.fingerprint, machineName(machine, machines)]));
  const branches = unique(runs.map((run) => run.branch).filter(Boolean));
  return (run) =>
    [machines.length > 1 && names.get(run.machine.fingerprint), branches.length > 1 && run.branch]
      .filter(Boolean)
      .join(" · ");
}

function machineName(machine, machines) {
  const words = [machine.device || "unknown machine"];
  let namesakes = machines.filter((other) => other !== machine && other.device === machine.device);
  for (const [key, value] of machine.facts) {
    const alike = namesakes.filter((other) => new Map(other.facts).get(key) === value);
    if (alike.length < namesakes.length) words.push(`${key} ${value}`);
    namesakes = alike;
  }
  return words.join(" · ");
}

/** Names a series, with whatever tells it apart from the other `rows`. A report has no charts to link to. */
export function seriesLabeller(rows) {
  const varies = (factOf) => unique(rows.map(factOf)).length > 1;
  const facts = [(row) => row.stream.suite, (row) => row.stream.label, (row) => row.metric].filter(varies);
  const place = ({ stream }) => JSON.stringify([stream.suite, stream.label]);
  const namers = new Map(
    groups(rows, place).map((own) => [place(own[0]), setupNamer(own.map((row) => row.run))]),
  );
  return (row, ...remarks) => [
    h(
      row.stream.id ? "a" : "span",
      { class: "name", href: row.stream.id && seriesHref(row) },
      breakable(row.name),
    ),
    detail(
      ...facts.map((factOf) => factOf(row)),
      !row.gpu && namers.get(place(row))(row.run),
      row.gpu && "counted, not measured",
      row.muted && "muted",
      row.unchecked && "unchecked",
      ...remarks,
    ),
  ];
}

/** `spark` has a letter for each commit, from `a` at the bottom to `z` at the top, and a space at a break. */
export function sparkline(site, { spark = "", changes }) {
  const letters = spark.slice(-(site.max_items ?? spark.length));
  const place = (letter, index) => [
    letters.length > 1 ? 3 + (index * 114) / (letters.length - 1) : 117,
    28 - (letter.charCodeAt(0) - "a".charCodeAt(0)),
  ];
  const stretches = [...letters.matchAll(/\S+/g)].map((found) =>
    [...found[0]].map((letter, index) => place(letter, found.index + index)),
  );
  const [cx, cy] = stretches.at(-1)?.at(-1) ?? [];
  const slower = changes.some((change) => stands(change) && !change.gpu);
  return svg(
    "svg",
    { class: slower ? "spark slower" : "spark", viewBox: "0 0 120 31", "aria-hidden": "true" },
    stretches.map((places) => svg("polyline", { points: places.join(" ") })),
    cx && svg("circle", { cx, cy, r: 2.5 }),
  );
}

export const stands = (change) => change.verdict === "slower" && !change.mendedBy && !change.excuse;
