// The latest results under the ceilings of the device that measured them.

import { liveSettings, matcher, toolbar } from "controls.js";
import { card, detail, h, muted, replace, state, title } from "dom.js";
import { count, number, percent, quantity, streamName, tick } from "format.js";
import { seriesLabeller, setupNamer } from "labels.js";
import { groupBy, groups, highestFirst, naturally } from "lists.js";
import { loglog } from "loglog.js";
import { loadCases, loadRows } from "store.js";
import { forStream, offer } from "streams.js";
import { table } from "table.js";
import { unmeasured } from "view-scaling.js";

const ORDERS = new Map([
  ["", ["Furthest from peak", (item) => -item.share]],
  ["share", ["Nearest to peak", (item) => item.share]],
  ["time", ["Longest time", (item) => item.value]],
  ["bandwidth", ["Bandwidth", (item) => item.bandwidth]],
  ["arithmetic", ["Arithmetic rate", (item) => item.flopRate]],
  ["name", ["Name", () => 0]],
]);

const hasRate = (item) => item.bandwidth || item.flopRate;

export async function roofline(site, query, settle) {
  const all = groupBy((await loadCases(site.streams)).filter(hasRate), (item) => item.stream);
  const suitable = (stream) => all.has(stream);
  return forStream(site, query, settle, suitable, async (stream, streamChoice) => {
    const rows = await loadRows([stream]);
    if (!suitable(stream)) {
      const reason = `No case of ${streamName(stream)} has a time and states its work, in bytes or flops.`;
      return [state("No roofline", reason, offer(site.streams.filter(suitable))), unmeasured(rows)];
    }
    const cases = all.get(stream).sort((a, b) => naturally(a.name, b.name));
    const workless = rows.filter((row) => row.metric === "time" && !row.status).length - cases.length;
    const unplaced = cases.filter((item) => !item.bound).length;
    const remarks = [
      workless > 0 && `Left out: ${count(workless, "case")} whose work is not stated.`,
      unplaced > 0 &&
        `Not drawn: ${count(unplaced, "case")} with no ceiling, such as a transfer or an uncalibrated device.`,
    ];
    return [
      title("Roofline"),
      toolbar(streamChoice),
      rooflinePlots(cases),
      card(
        "Share of peak",
        remarks.map((remark) => detail(remark)),
        shareTable(cases, query),
      ),
      unmeasured(rows),
    ];
  });
}

function shareTable(cases, query) {
  const label = seriesLabeller(cases);
  const columns = [
    { title: "Case", cell: (item) => label(item) },
    { title: "Time", class: "number", cell: (item) => quantity(item.value, "s") },
    ...RATE_COLUMNS,
  ];
  const results = h("div");
  const settings = liveSettings(query, draw);
  function draw() {
    const [, scoreOf] = ORDERS.get(settings.values.sort) ?? ORDERS.get("");
    const found = highestFirst(cases.filter(matcher(settings.values.q)), scoreOf);
    replace(results, found.length ? table("shares", columns, found, { stacked: true }) : "No case matches.");
  }
  draw();
  const orders = [...ORDERS].map(([value, [text]]) => [value, text]);
  return [toolbar(settings.search(), settings.choice("sort", "Order", orders)), results];
}

const withoutShare = (bound) => (bound === "cache" ? "in cache" : "above the measured peak");
const shareText = ({ bound, share }) =>
  share == null ? bound && withoutShare(bound) : `${percent(share)} of ${bound} peak`;

function shareCell(item) {
  if (item.share == null) return muted(shareText(item) ?? "–");
  const fill = h("span", { style: `width: ${Math.min(100, item.share * 100)}%` });
  return [h("span", { class: "meter wide" }, fill), percent(item.share), detail(item.bound)];
}

export const RATE_COLUMNS = [
  { title: "Bandwidth", class: "number", cell: (item) => quantity(item.bandwidth, "B/s") },
  { title: "Arithmetic", class: "number", cell: (item) => quantity(item.flopRate, "FLOP/s") },
  { title: "Of peak", class: "number", cell: shareCell },
];

/** For each machine and branch, the roofline, and a plot of the cases that count only bytes or only flops. */
export function rooflinePlots(cases) {
  const placed = cases.filter((item) => item.bound);
  const setupOf = setupNamer(placed.map((item) => item.run));
  return groups(placed, (item) => setupOf(item.run)).map((own) => {
    const { run } = own.at(-1);
    const where = setupOf(run) || run.machine.device;
    const [both, bytes, flops] = [
      own.filter((item) => item.bandwidth && item.flopRate),
      own.filter((item) => !item.flopRate),
      own.filter((item) => !item.bandwidth),
    ];
    return [
      both.length > 0 && rooflinePlot(`Roofline: ${where}`, both, run.peak),
      bytes.length > 0 &&
        ratePlot(`Cases that count only bytes: ${where}`, bytes, "bandwidth", "B", memoryRoofs(run.peak)),
      flops.length > 0 &&
        ratePlot(`Cases that count only flops: ${where}`, flops, "flopRate", "FLOP", computeRoofs(run.peak)),
    ];
  });
}

const roofs = (rates, unit) =>
  Object.entries(rates)
    .filter(([, rate]) => rate)
    .map(([name, rate], index) => ({ name: `${name} ${quantity(rate, unit)}`, rate, minor: index > 0 }));
const memoryRoofs = (peak) => roofs({ memory: peak.bandwidth, cache: peak.cache_bandwidth }, "B/s");
const computeRoofs = (peak) => roofs({ fp32: peak.fp32, fp64: peak.fp64 }, "FLOP/s");

function plotCard(heading, cases, placeOf, figure) {
  const dotOf = (item) => ({
    ...placeOf(item),
    hollow: item.bound === "cache",
    item,
    facts: [
      item.flopRate && quantity(item.flopRate, "FLOP/s"),
      item.bandwidth && quantity(item.bandwidth, "B/s"),
      shareText(item),
    ],
  });
  const lines = [...groupBy(cases, (item) => item.benchmark ?? item.name)].map(([name, own]) => ({
    name,
    dots: own.map(dotOf),
  }));
  const remark = "A hollow marker is a case whose data stays in cache, so it can pass the memory ceiling.";
  const hollow = cases.some((item) => item.bound === "cache");
  return card(heading, loglog({ title: heading, lines, ...figure }), detail(hollow && remark));
}

function rooflinePlot(heading, cases, peak) {
  const ridge = peak.fp32 / peak.bandwidth;
  const level =
    ([, right]) =>
    (roof) => ({
      ...roof,
      corners: [
        [roof.rate / Math.max(peak.bandwidth, peak.cache_bandwidth ?? 0), roof.rate],
        [right, roof.rate],
      ],
      labelAt: [right, roof.rate],
      below: roof.minor,
    });
  const slope =
    ([left]) =>
    (roof) => {
      const at = (share) => [(share * peak.fp32) / roof.rate, share * peak.fp32];
      return {
        ...roof,
        corners: [[left, left * roof.rate], at(1)],
        // Low enough to leave room on its right, on a phone too.
        labelAt: at(roof.minor ? 1 / 2 : 1 / 12),
        below: !roof.minor,
        rightwards: !roof.minor,
      };
    };
  return plotCard(heading, cases, (item) => ({ x: item.flopRate / item.bandwidth, y: item.flopRate }), {
    across: { title: "arithmetic intensity (FLOP/B)", text: number },
    up: { text: (value) => tick(value, "FLOP/s") },
    reach: [
      { x: ridge * 4, y: peak.fp32 * 1.2 },
      { x: ridge / 16, y: peak.fp32 / 16 },
    ],
    ceilings: (range) => [...memoryRoofs(peak).map(slope(range)), ...computeRoofs(peak).map(level(range))],
  });
}

/** With one count there is no intensity, so the amount of work takes its place. */
function ratePlot(heading, cases, rate, unit, ceilings) {
  const placeOf = (item) => ({ x: item[rate] * item.value, y: item[rate] });
  return plotCard(heading, cases, placeOf, {
    across: { title: "work", text: (value) => tick(value, `${unit}/s`).replace("/s", "") },
    up: { text: (value) => tick(value, `${unit}/s`) },
    reach: ceilings.map((roof) => ({ x: placeOf(cases[0]).x, y: roof.rate })),
    ceilings: (range) =>
      ceilings.map((roof) => ({
        ...roof,
        corners: range.map((x) => [x, roof.rate]),
        labelAt: [range[1], roof.rate],
      })),
  });
}
