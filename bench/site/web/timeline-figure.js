// What Plotly is to draw for a stretch of a timeline.

import { day } from "format.js";
import { sizeOf } from "history.js";
import { extent, highestFirst, quantile, unique } from "lists.js";
import { colour, key, lineKey, plain, styleOf, ticksOf } from "plot.js";

const TOO_FEW_TO_JUDGE = 8;
const MOST_RULES = 12;
const MOST_CHANGES = 60;
const LETTER_WIDTH = 7.5;
const DATE_WIDTH = 150;
// Pixels for each commit.
const ROOM_FOR_MARKERS = 3;
const ROOM_FOR_SPREADS = 6;

/** The figure of the commits `first` to `last`, with the legend's `keys` that go with it. */
export function timelineFigure(chart, [first, last], width, options) {
  const inView = ({ x }) => x >= first && x <= last;
  const lines = chart.lines.map((line) => ({ ...line, dots: line.dots.filter(inView) }));
  const events = (kind) => chart.events.filter((event) => event.kind === kind && inView(event));
  const [changes, setups, failures, skips] = ["change", "setup", "failure", "skip"].map(events);
  const dots = lines.flatMap((line) => line.dots);
  const range = dots.length ? verticalRange(lines, chart.limit, options) : [1, 2];
  const room = width / (last - first + 1);
  const outside = (dot) => dot.y < range[0] || dot.y > range[1];
  const marked = highestFirst(changes, ({ change }) => sizeOf(change)).slice(0, MOST_CHANGES);
  const limited = dots.length > 0 && chart.limit >= range[0] && chart.limit <= range[1];
  const onAxis = (found, symbol, tone, shift = 0) => ({
    mode: "markers",
    x: found.map((event) => event.x + shift),
    y: found.map(() => range[0]),
    cliponaxis: false,
    hoverinfo: shift ? "skip" : "none",
    marker: { symbol, size: shift && found.length > MOST_RULES ? 4 : 9, color: colour(tone) },
  });
  const isForecast = ({ change }) => change.gpu;
  return {
    traces: [
      ...lines.map((line, index) => bandTrace(line.dots, styleOf(index), range)),
      ...lines.flatMap((line, index) => lineTraces(line.dots, styleOf(index), range, room, outside)),
      onAxis(setups, "diamond", "muted", -0.5),
      onAxis(skips, "circle-open", "muted"),
      onAxis(failures, "x", "failed"),
    ],
    shapes: [
      ...(setups.length <= MOST_RULES ? setups.map((event) => rule(event, "muted", "dot")) : []),
      ...marked.map((event) => rule(event, toneOf(event.change), isForecast(event) ? "dashdot" : "dash")),
      ...(limited ? [limitRule(chart.limit)] : []),
    ],
    annotations: changeLabels(marked, [first, last], room),
    x: {
      range: [first - 0.5, last + 0.5],
      ticks: dateTicks(chart.commits, first, last, width),
      text: (place) => day(chart.commits[place].date),
      zoomable: true,
    },
    y: {
      range,
      log: options.log,
      text: chart.tickText,
      ticks: dots.length ? ticksOf(range, 8, options.log) : [],
    },
    keys: [
      ...chart.lines.map(lineKey),
      dots.some((dot) => dot.band) && key("band", "M-7,-7h14v14h-14z", chart.bandName, "line-0"),
      room >= ROOM_FOR_SPREADS &&
        dots.some(({ spread }) => spread?.[0] < spread?.[1]) &&
        key("stroke faint", "M0,-7V7", "spread", "line-0"),
      !changes.every(isForecast) && key("stroke dashed", "M0,-8V8", "change", "muted"),
      changes.some(isForecast) && key("stroke dashed", "M0,-8V8", "forecast, not measured", "forecast"),
      setups.length && key("dot", "M0,-5l5,5l-5,5l-5,-5z", "machine or workload changed", "muted"),
      failures.length && key("stroke", "M-4,-4l8,8m0,-8l-8,8", "wrong or crashed", "failed"),
      skips.length && key("stroke", styleOf(0).outline, "skipped", "muted"),
      limited && key("stroke", "M-8,0H8", "limit", "failed"),
      dots.some(outside) && key("stroke", "M0,-5l5,9h-10z", "outlier, off the scale", "line-0"),
    ],
  };
}

/** Holds every lasting level and the newest value. Stray values stay outside, unless `fitAll`. */
function verticalRange(lines, limit, { log, fitAll }) {
  const [to, from] = log ? [Math.log, Math.exp] : [Number, Number];
  const scaled = (values) => values.map(to).filter(Number.isFinite);
  const heights = lines.map((line) => scaled(line.dots.map((dot) => dot.y)));
  const [low, high] = extent(heights.flatMap((values) => (fitAll ? values : lasting(values))));
  const least = log ? 0.1 : Math.abs(low / 2 + high / 2) * 0.1 || 1;
  const reach = Math.max(high - low, least);
  const within = (values, margin) =>
    values.filter((value) => value >= low - margin && value <= high + margin);
  // A young line's range is wide, and would flatten the rest.
  const bounds = lines.flatMap(({ dots }) => {
    const typical = (side) =>
      quantile(
        dots.map((dot) => dot.band?.[side] ?? dot.y),
        side ? 0.7 : 0.3,
      );
    return dots.length ? [typical(0), typical(1), ...(dots.at(-1).band ?? [])] : [];
  });
  const [bottom, top] = extent([
    ...within(heights.flat(), reach),
    ...within(scaled([...bounds, limit]), reach),
  ]);
  const padding = Math.max((top - bottom) * 0.08, (least - (top - bottom)) / 2);
  const floor = log ? Number.MIN_VALUE : bottom >= 0 ? 0 : -Number.MAX_VALUE;
  return [bottom - padding, top + padding].map((edge) => clamp(from(edge), [floor, Number.MAX_VALUE]));
}

function lasting(values) {
  if (values.length < TOO_FEW_TO_JUDGE) return values;
  const levels = values.slice(4).map((_, index) => quantile(values.slice(index, index + 5), 0.5));
  return [...extent(levels), quantile(values, 0.15), quantile(values, 0.85), values.at(-1)];
}

/** Evenly spaced commits, none with the date of the one before it. */
function dateTicks(commits, first, last, width) {
  const slots = Math.max(2, Math.floor(width / DATE_WIDTH));
  const places = Array.from(
    { length: slots },
    (_, slot) => first + Math.floor(((slot + 0.5) / slots) * (last - first + 1)),
  );
  const dateAt = (place) => day(commits[place].date);
  return unique(places).filter((place, index, all) => !index || dateAt(place) !== dateAt(all[index - 1]));
}

function stretchesOf(dots) {
  const stretches = [];
  for (const dot of dots) {
    if (dot.gap || !stretches.length) stretches.push([]);
    stretches.at(-1).push(dot);
  }
  return stretches;
}

const clamp = (value, [low, high]) => Math.max(low, Math.min(high, value));

/** Plotly breaks a line at `null`. */
const joined = (stretches) => ({
  x: stretches.flatMap((places) => [...places.map(([x]) => x), null]),
  y: stretches.flatMap((places) => [...places.map(([, y]) => y), null]),
});

/** Each commit's band is as wide as the commit, so that one alone has a band too. */
function bandTrace(dots, { tone }, range) {
  const outlines = stretchesOf(dots).map((stretch) => {
    const banded = stretch.filter((dot) => dot.band);
    const edge = (side) =>
      banded.flatMap(({ x, band }) => [-0.5, 0.5].map((half) => [x + half, clamp(band[side], range)]));
    return [...edge(0), ...edge(1).reverse()];
  });
  const drawn = outlines.filter((outline) => outline.length);
  const style = {
    name: "band",
    mode: "none",
    fill: "toself",
    fillcolor: colour(tone, 0.14),
    hoverinfo: "skip",
  };
  return drawn.length > 0 && { ...joined(drawn), ...style };
}

function lineTraces(dots, { symbol, tone }, range, room, outside) {
  const color = colour(tone);
  const stretches = stretchesOf(dots).map((stretch) => stretch.filter((dot) => !outside(dot)));
  const dotted = stretches.flatMap((stretch) =>
    room >= ROOM_FOR_MARKERS || stretch.length === 1 ? stretch : [],
  );
  const spreads = room >= ROOM_FOR_SPREADS ? dotted.filter(({ spread }) => spread?.[0] < spread?.[1]) : [];
  const strays = dots.filter(outside);
  const at = (found) => ({ x: found.map((dot) => dot.x), y: found.map((dot) => clamp(dot.y, range)) });
  return [
    {
      ...joined(spreads.map(({ x, spread }) => spread.map((y) => [x, clamp(y, range)]))),
      mode: "lines",
      hoverinfo: "skip",
      line: { color: colour(tone, 0.4), width: 1 },
    },
    {
      ...joined(stretches.map((stretch) => stretch.map(({ x, y }) => [x, y]))),
      name: "line",
      mode: "lines",
      line: { color, width: 1.5 },
    },
    {
      ...at(dotted),
      name: "dots",
      mode: "markers",
      marker: { color, symbol, size: Math.min(8, 3 + room / 3) },
    },
    {
      ...at(strays),
      name: "outliers",
      mode: "markers",
      cliponaxis: false,
      marker: {
        color,
        size: 8,
        symbol: strays.map((dot) => `triangle-${dot.y > range[1] ? "up" : "down"}-open`),
      },
    },
  ];
}

const toneOf = (change) => (change.gpu ? "forecast" : (change.verdict ?? "muted"));

function rule(event, tone, dash) {
  const x = event.x - 0.5;
  return {
    type: "line",
    x0: x,
    x1: x,
    yref: "paper",
    y0: 0,
    y1: 1,
    line: { color: colour(tone), width: 1.2, dash },
  };
}

function limitRule(y) {
  return {
    type: "line",
    xref: "paper",
    x0: 0,
    x1: 1,
    y0: y,
    y1: y,
    line: { color: colour("failed"), width: 1.2 },
  };
}

/** Where labels would collide, the larger change keeps its own. Forecasts have a row to themselves. */
function changeLabels(largestFirst, [first, last], room) {
  const placed = [];
  for (const { x, label, change } of largestFirst) {
    const kind = change.gpu ? `${change.gpu} forecast: ` : change.basis === "drift" ? "drift: " : "";
    const text = kind + label + (change.unconfirmed ? "?" : "");
    const half = (text.length * LETTER_WIDTH) / 2 / room;
    const centre = Math.max(Math.min(x - 0.5, last + 0.5 - half), first - 0.5 + half / 2);
    const collides = (other) =>
      !other.change.gpu === !change.gpu && Math.abs(other.centre - centre) < other.half + half;
    if (!placed.some(collides)) placed.push({ text, centre, half, change });
  }
  return placed.map(({ text, centre, change }) => ({
    text: plain(text),
    x: centre,
    yref: "paper",
    y: 1,
    yanchor: change.gpu ? "top" : "bottom",
    bgcolor: colour("card", 0.85),
    showarrow: false,
    font: {
      color: colour(toneOf(change)),
      weight: change.gpu ? 400 : 600,
      style: change.gpu ? "italic" : "normal",
    },
  }));
}
