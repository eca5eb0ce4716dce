// A log-log plot of cases, for scaling and for the roofline.

import { detail, h } from "dom.js";
import { extent } from "lists.js";
import { colour, legend, lineKey, plain, plot, styleOf, tapTwice, ticksOf } from "plot.js";
import { seriesHref } from "route.js";

const TICK_WIDTH = 72;

function padded(values, margin) {
  const [low, high] = extent(values);
  return [low / margin, high * margin];
}

/**
 * `lines` have a `name` and `dots` of `{ x, y, item, facts }`; `across` and `up` have a `text` for ticks.
 * `ceilings(range)` gives lines to draw behind them, and `reach` lists more places that must be in view.
 */
export function loglog({ title, lines, across, up, joined, ceilings = () => [], reach = [] }) {
  const dots = lines.flatMap((line) => line.dots);
  const places = [...dots, ...reach];
  const xRange = padded(
    places.map((place) => place.x),
    1.5,
  );
  const yRange = padded(
    places.map((place) => place.y),
    1.6,
  );
  let pointed;

  function figure(width) {
    const most = Math.max(3, Math.floor(width / TICK_WIDTH));
    const roofs = ceilings(xRange);
    return {
      traces: [...roofs.map(roofTrace), ...lines.map((line, index) => lineTrace(line, index, joined, dots))],
      annotations: roofs.map(roofLabel),
      x: { ...across, log: true, range: xRange, ticks: (across.ticks ?? ticksOf)(xRange, most, true) },
      y: { ...up, log: true, range: yRange, ticks: ticksOf(yRange, 8, true) },
    };
  }
  function point(place) {
    pointed = Math.max(0, Math.min(dots.length - 1, place));
    const { x, y, item, facts } = dots[pointed];
    chart.point(x, [y], [h("strong", null, item.name), detail(...facts)]);
  }
  function open(place) {
    if (dots[place]?.item.stream.id) location.hash = seriesHref(dots[place].item);
  }

  const tap = tapTwice(open);
  const chart = plot({
    label: `${title}. Arrow keys walk the cases.`,
    hovermode: "closest",
    figure,
    keys: {
      ArrowRight: () => point((pointed ?? -1) + 1),
      ArrowLeft: () => point((pointed ?? dots.length) - 1),
      Enter: () => open(pointed),
      Escape: () => chart.unpoint(),
    },
    onHover: ({ customdata }) => point(customdata),
    onLeave: () => chart.unpoint(),
    onClick: ({ customdata }) => tap(customdata),
  });
  return h("figure", null, chart.element, lines.some((line) => line.name) && legend(lines.map(lineKey)));
}

function lineTrace({ dots }, index, joined, all) {
  const { symbol, tone } = styleOf(index);
  const [color, first] = [colour(tone), all.indexOf(dots[0])];
  return {
    mode: joined ? "lines+markers" : "markers",
    x: dots.map((dot) => dot.x),
    y: dots.map((dot) => dot.y),
    customdata: dots.map((_, place) => first + place),
    line: { color, width: 1.5 },
    marker: { color, size: 8, symbol: dots.map((dot) => (dot.hollow ? `${symbol}-open` : symbol)) },
  };
}

const roofTrace = ({ corners, minor }) => ({
  mode: "lines",
  hoverinfo: "skip",
  x: corners.map(([x]) => x),
  y: corners.map(([, y]) => y),
  line: { color: colour("muted"), width: minor ? 1.2 : 2, dash: minor ? "dash" : "solid" },
});

const roofLabel = ({ name, labelAt: [x, y], below, rightwards }) => ({
  text: plain(name),
  x: Math.log10(x),
  y: Math.log10(y),
  xanchor: rightwards ? "left" : "right",
  yanchor: below ? "top" : "bottom",
  showarrow: false,
});
