// The latest results under the ceilings of the device that measured them.

import { chooseStream, toolbar } from "controls.js";
import { card, h, muted, state, svg } from "dom.js";
import { number, percent, quantity, tick } from "format.js";
import { seriesLabeller } from "labels.js";
import { groupBy, groups, naturally } from "lists.js";
import { loglog } from "loglog.js";
import { loadCases, loadLibrary, withCases } from "store.js";
import { table } from "table.js";

export async function roofline(site, query) {
  const [stream, streamChoice] = chooseStream(withCases(site), query);
  const [cases] = await Promise.all([loadCases([stream]), loadLibrary()]);
  const placed = cases.filter((item) => item.bound).sort((a, b) => naturally(a.name, b.name));
  const explanation = "The roofline is drawn for kernels whose suite states their work in bytes and flops.";
  if (!placed.length) return [state("No roofline", explanation), toolbar(streamChoice)];
  const label = seriesLabeller(placed);
  return [
    h("div", { class: "title" }, h("h1", null, "Roofline")),
    toolbar(streamChoice),
    rooflinePlots(placed),
    card("Share of peak", table([{ title: "Case", cell: (item) => label(item) }, ...RATE_COLUMNS], placed)),
  ];
}

const shareText = ({ bound, share }) =>
  bound === "cache" ? "in cache" : bound && `${percent(share)} of ${bound} peak`;

function shareCell(item) {
  if (item.share == null) return muted(shareText(item) ?? "–");
  const fill = h("span", { style: `width: ${Math.min(100, item.share * 100)}%` });
  return [
    h("span", { class: "meter wide" }, fill),
    percent(item.share),
    h("div", { class: "detail" }, item.bound),
  ];
}

export const RATE_COLUMNS = [
  { title: "Bandwidth", class: "number wide", cell: (item) => quantity(item.bandwidth, "B/s") },
  { title: "Arithmetic", class: "number wide", cell: (item) => quantity(item.flopRate, "FLOP/s") },
  { title: "Of peak", class: "number", cell: shareCell },
];

/** A plot for each device. A case needs both bytes and flops to have a place in it. */
export function rooflinePlots(cases) {
  const placed = cases.filter((item) => item.run.peak && item.bandwidth && item.flopRate);
  return groups(placed, (item) => item.run.machine.fingerprint).map(plot);
}

function plot(cases) {
  const { peak, machine } = cases.at(-1).run;
  const roofs = ["fp32", "fp64"].filter((name) => peak[name]).map((name) => ({ name, rate: peak[name] }));
  const dotOf = (item) => ({
    x: item.flopRate / item.bandwidth,
    y: item.flopRate,
    hollow: item.bound === "cache",
    item,
    facts: [quantity(item.flopRate, "FLOP/s"), quantity(item.bandwidth, "B/s"), shareText(item)],
  });
  const byBenchmark = groupBy(cases, (item) => item.benchmark ?? item.name);
  const title = `Roofline of ${machine.hardware}`;
  const ridge = peak.fp32 / peak.bandwidth;
  const figure = loglog({
    title,
    lines: [...byBenchmark].map(([name, own]) => ({ name, dots: own.map(dotOf) })),
    across: { title: "arithmetic intensity (FLOP/B)", text: number },
    up: { text: (value) => tick(value, "FLOP/s") },
    reach: [
      { x: ridge * 4, y: peak.fp32 * 1.2 },
      { x: ridge / 16, y: peak.fp32 / 16 },
    ],
    backdrop: (x, y) => [roofs.map((roof) => roofShapes(roof, peak.bandwidth, x, y)), slopeLabel(peak, x, y)],
  });
  const hollow = cases.some((item) => item.bound === "cache");
  const remark = "A hollow marker is a case whose data stays in cache, so it can pass the memory ceiling.";
  return card(title, figure, hollow && h("p", { class: "detail" }, remark));
}

const slopeStart = (bandwidth, x, y) => Math.max(x.domain()[0], y.domain()[0] / bandwidth);

function roofShapes({ name, rate }, bandwidth, x, y) {
  if (rate < y.domain()[0]) return undefined;
  const start = slopeStart(bandwidth, x, y);
  const corners = [start, Math.max(start, rate / bandwidth), x.domain()[1]];
  const points = corners.map((intensity) => [x(intensity), y(Math.min(rate, intensity * bandwidth))]);
  const text = `${name} ${quantity(rate, "FLOP/s")}`;
  return [
    svg("polyline", { class: `roof ${name}`, points: points.join(" ") }),
    svg(
      "text",
      { class: "roof", x: x.range()[1], y: y(rate) + (name === "fp32" ? -7 : 15), "text-anchor": "end" },
      text,
    ),
  ];
}

function slopeLabel({ bandwidth, fp32 }, x, y) {
  const middle = Math.sqrt((slopeStart(bandwidth, x, y) * fp32) / bandwidth) * 1.5;
  const angle = (Math.atan2(y(10) - y(1), x(10) - x(1)) * 180) / Math.PI;
  const transform = `translate(${x(middle)},${y(middle * bandwidth)}) rotate(${angle})`;
  return svg(
    "text",
    { class: "roof", transform, y: -8, "text-anchor": "middle" },
    `memory ${quantity(bandwidth, "B/s")}`,
  );
}
