// Any two commits, side by side.

import { chooseStream, matcher, search, select, toolbar } from "controls.js";
import { csvButton } from "csv.js";
import { card, dotted, h, muted, replace, state } from "dom.js";
import { count, day, quantity, signed } from "format.js";
import { rangeLink, seriesLabeller, shortSha, statusTag } from "labels.js";
import { groupBy, groups, largestFirst, magnitude, median } from "lists.js";
import { meanOf, needsMeans, worsening } from "records.js";
import { go, note } from "route.js";
import { loadOutline, loadRuns, loadTile } from "store.js";
import { table } from "table.js";

export async function compare(site, query) {
  const [stream, streamChoice] = chooseStream(site.streams, query);
  const { chunks, presentName } = await loadOutline(stream);
  const parts = await Promise.all(chunks.map(async (chunk) => ({ chunk, runs: await loadRuns(chunk) })));
  const commits = groups(
    parts.flatMap((part) => part.runs),
    (run) => run.commit,
  )
    .map(([first]) => first)
    .reverse();
  if (commits.length < 2) {
    return [
      state("Nothing to compare yet", "This suite has been measured at one commit only."),
      toolbar(streamChoice),
    ];
  }
  const find = (start) => start && commits.find((run) => run.commit.startsWith(start));
  const to = find(query.to) || commits[0];
  const from = find(query.from) || commits[commits.indexOf(to) + 1] || to;
  const unknown = [query.from, query.to].filter((start) => start && !find(start));
  const points = await pointsAt(parts, [from.commit, to.commit], presentName);
  const rows = largestFirst(pairUp(points, from, to, stream), (row) => row.factor);

  const options = commits.map((run) => [
    run.commit,
    `${shortSha(run.commit)} · ${day(run.date)} · ${run.subject ?? ""}`,
  ]);
  const choice = (key, title, run) =>
    select(key, title, options, run.commit, (commit) =>
      go({ from: from.commit, to: to.commit, [key]: commit }),
    );
  const results = h("div");
  const draw = (text) => replace(results, table(columnsFor(rows, from, to), rows.filter(matcher(text))));
  draw(query.q);
  const caution = "Differences between separate runs include the runner's noise: they are not verdicts.";
  return [
    h("div", { class: "title" }, h("h1", null, "Compare two commits")),
    card(
      null,
      h("div", { class: "toolbar even" }, streamChoice, choice("from", "From", from), choice("to", "To", to)),
      unknown.map((start) =>
        h("p", { role: "alert" }, `No run of ${shortSha(start)} is stored for this suite.`),
      ),
      toolbar(
        search(query.q, (q) => [note({ q }), draw(q)]),
        csvButton("comparison", () => rows.map(csvRecord)),
      ),
      h(
        "p",
        { class: "detail" },
        dotted(rangeLink(site, from.commit, to), count(rows.length, "series", "series"), caution),
      ),
      results,
    ),
  ];
}

async function pointsAt(parts, commits, presentName) {
  const wanted = (run) => commits.includes(run.commit);
  const tiles = parts
    .filter(({ runs }) => runs.some(wanted))
    .flatMap(({ chunk, runs }) =>
      Array.from({ length: chunk.tiles }, async (_, number) =>
        (await loadTile(chunk, number)).flatMap(({ name, metric, points }) =>
          points
            .filter((point) => wanted(runs[point.position]))
            .map((point) => ({ ...point, name: presentName(name), metric, run: runs[point.position] })),
        ),
      ),
    );
  return (await Promise.all(tiles)).flat();
}

/** A row for each series and each machine of the later commit, against the same machine where it can be. */
function pairUp(points, from, to, stream) {
  const machineOf = (point) => point.run.machine.fingerprint;
  return groups(points, (point) => JSON.stringify([point.name, point.metric])).flatMap((own) => {
    const at = (run) =>
      groupBy(
        own.filter((point) => point.run.commit === run.commit),
        machineOf,
      );
    const [before, after] = [at(from), at(to)];
    const [anyBefore = []] = before.values();
    const pairs = [...after].map(([machine, later]) => [before.get(machine) ?? anyBefore, later]);
    return (pairs.length ? pairs : [[anyBefore, []]]).map((sides) => ({ stream, ...sideBySide(...sides) }));
  });
}

function sideBySide(earlier, later) {
  const { name, metric, run, traits } = later.at(-1) ?? earlier.at(-1);
  const measured = (points) => points.filter((point) => point.value != null);
  const asMeans = needsMeans(measured([...earlier, ...later]));
  const [before, after] = [earlier, later].map((points) => {
    const values = measured(points).map((point) => (asMeans ? meanOf(point) : point.value));
    return values.length ? { ...measured(points).at(-1), value: median(values) } : points.at(-1);
  });
  const obstacle = whyIncomparable(before, after, asMeans);
  const factor =
    !obstacle && before.value > 0 && after.value != null ? after.value / before.value : undefined;
  return { name, metric, run, better: traits.better, before, after, obstacle, factor };
}

function whyIncomparable(before, after, asMeans) {
  if (!before || !after) return before ? "not run" : "new";
  if (before.status || after.status) return undefined;
  const differs = (factOf, unknown) => new Set([factOf(before), factOf(after), unknown]).size === 3;
  if (differs((point) => point.run.machine.fingerprint, "unknown")) return "other hardware";
  if (differs((point) => point.traits.workload)) return "workload changed";
  if (differs((point) => point.traits.unit)) return "other unit";
  if (!asMeans && differs((point) => point.traits.statistic)) return "other statistic";
  return undefined;
}

function columnsFor(rows, from, to) {
  const label = seriesLabeller(rows);
  const value = (point) => (point?.status ? statusTag(point) : quantity(point?.value, point?.traits.unit));
  const change = ({ obstacle, factor }) => (factor == null ? muted(obstacle ?? "–") : signed(factor));
  return [
    { title: "Series", cell: (row) => label(row) },
    { title: shortSha(from.commit), class: "number", cell: (row) => value(row.before) },
    { title: shortSha(to.commit), class: "number", cell: (row) => value(row.after) },
    { title: "Change", class: "number", cell: change },
    { title: "Better · worse", class: "wide balance", cell: balance },
  ];
}

/** A bar to the right for worse and to the left for better; a doubling fills its half. */
function balance({ factor, better }) {
  if (!factor || better === "unknown") return undefined;
  const length = Math.min(1, magnitude(factor) / Math.LN2) * 50;
  const worse = worsening(factor, better) > 1;
  const style = `width: ${length}%; margin-left: ${worse ? 50 : 50 - length}%`;
  return h("div", {
    class: worse ? "slower" : "faster",
    style,
    role: "img",
    "aria-label": worse ? "worse" : "better",
  });
}

const csvRecord = ({ name, metric, before, after, obstacle }) => ({
  name,
  metric,
  from: before?.value,
  to: after?.value,
  unit: (after ?? before).traits.unit,
  note: obstacle ?? after.status ?? before.status,
});
