// The vertical range of a timeline.

import { median } from "lists.js";

const TOO_FEW_TO_JUDGE = 8;

/** Holds every lasting level and the newest value. Stray values stay outside, unless `fitAll`. */
export function verticalExtent(lines, { log, fitAll }) {
  const [to, from] = log ? [Math.log, Math.exp] : [Number, Number];
  const valuesOf = (dots, ...keys) =>
    dots.flatMap((dot) => keys.map((key) => to(dot[key]))).filter(Number.isFinite);
  const dots = lines.flatMap((line) => line.dots);
  if (!dots.length) return [1, 10];

  const kept = lines
    .map((line) => valuesOf(line.dots, "y"))
    .flatMap((values) => (fitAll ? values : lasting(values)));
  const [low, high] = d3.extent(kept);
  const least = log ? 0.1 : Math.abs(low + high) * 0.05 || 1;
  const reach = Math.max(high - low, least);
  const within = (values, margin) =>
    values.filter((value) => value >= low - margin && value <= high + margin);
  const [bottom, top] = d3.extent([
    ...within(valuesOf(dots, "y"), reach),
    ...within(valuesOf(dots, "low", "high"), fitAll ? Infinity : reach / 2),
  ]);
  const padding = Math.max((top - bottom) * 0.07, (least - (top - bottom)) / 2);
  return [from(!log && bottom >= 0 ? Math.max(0, bottom - padding) : bottom - padding), from(top + padding)];
}

function lasting(values) {
  if (values.length < TOO_FEW_TO_JUDGE) return values;
  const levels = values.slice(4).map((_, index) => median(values.slice(index, index + 5)));
  const sorted = [...values].sort(d3.ascending);
  const usual = [0.15, 0.85].map((share) => d3.quantile(sorted, share));
  return [...d3.extent(levels), ...usual, values.at(-1)];
}
