// Small pieces that several views show: commits, verdicts, names and sparklines.

import { dotted, h, muted, svg } from "dom.js";
import { hardwareOf, signed, verdictText } from "format.js";
import { groups, unique } from "lists.js";
import { failed } from "records.js";
import { seriesHref } from "route.js";

const STATUS_WORDS = { wrong: "wrong result", error: "error", timeout: "timed out", skipped: "skipped" };

export const shortSha = (sha) => (/^[0-9a-f]+$/.test(sha) ? sha.slice(0, 7) : sha);

export function repositoryUrl(site, path = "") {
  const url = site.repository_url;
  return /^https?:\/\//.test(url) ? url.replace(/\/$/, "") + path : undefined;
}

export const commitUrl = (site, run) =>
  run.sha && repositoryUrl(site, `/commit/${encodeURIComponent(run.sha)}`);

const shaLink = (url, text) => h(url ? "a" : "span", { class: "sha", href: url }, text);

export const commitLink = (site, run) => run.sha && shaLink(commitUrl(site, run), shortSha(run.sha));

/** The commits after `before`, up to the one that `after` measured. */
export function rangeLink(site, before, after) {
  if (!after.sha) return undefined;
  const path = `/compare/${encodeURIComponent(before)}...${encodeURIComponent(after.sha)}`;
  return shaLink(repositoryUrl(site, path), `${shortSha(before)}…${shortSha(after.sha)}`);
}

const tag = (kind, text) => h("span", { class: `tag ${kind}` }, text);

export const statusTag = (point) =>
  failed(point) ? tag("failed", `✕ ${STATUS_WORDS[point.status]}`) : tag("plain", point.status);

/** A change that is believed. `ratio` is above 1 when worse. */
export const verdictTag = (ratio, unit) =>
  tag(ratio > 1 ? "slower" : "faster", `${ratio > 1 ? "▲" : "▼"} ${verdictText(ratio, unit)}`);

/** A difference that may be noise. */
export const difference = (factor) => muted(factor == null ? "–" : signed(factor));

/** Lets a long name wrap at its punctuation. */
export const breakable = (name) => name.split(/(?<=[/,[]|::)/).map((part) => [part, h("wbr")]);

/** Links to a series, with whatever tells it apart from the other `rows`. */
export function seriesLabeller(rows) {
  const varies = (among) => (factOf) => unique(among.map(factOf)).length > 1;
  const streams = groups(
    rows.filter((row) => row.run),
    (row) => row.stream,
  );
  const ofSeries = [(row) => row.stream.suite, (row) => row.stream.label, (row) => row.metric];
  const ofRun = [(row) => row.run && hardwareOf(row.run), (row) => row.run?.branch];
  const facts = [
    ...ofSeries.filter(varies(rows)),
    ...ofRun.filter((factOf) => streams.some((own) => varies(own)(factOf))),
  ];
  return (row, ...remarks) => [
    h("a", { class: "name", href: seriesHref(row) }, breakable(row.name)),
    h(
      "div",
      { class: "detail" },
      dotted(
        ...facts.map((factOf) => factOf(row)),
        row.muted && "muted",
        row.unchecked && "unchecked",
        ...remarks,
      ),
    ),
  ];
}

/** `spark` has a letter for each commit, from `a` at the bottom to `z` at the top. */
export function sparkline(site, { spark = "", slower }) {
  const letters = [...spark].slice(-(site.max_items ?? spark.length));
  const places = letters.map((letter, index) => [
    letters.length > 1 ? 3 + (index * 114) / (letters.length - 1) : 117,
    28 - (letter.charCodeAt(0) - "a".charCodeAt(0)),
  ]);
  return svg(
    "svg",
    { class: slower ? "spark slower" : "spark", viewBox: "0 0 120 31", "aria-hidden": "true" },
    svg("polyline", { points: places.join(" ") }),
    places.length > 0 && svg("circle", { cx: places.at(-1)[0], cy: places.at(-1)[1], r: 2.5 }),
  );
}
