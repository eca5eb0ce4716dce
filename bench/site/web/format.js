// Numbers, changes and dates as people read them. Changes are said as in bench/report/changes.py.

import { unique } from "lists.js";

const FIRST_FACTOR = 1.5;

const decimal = (unit, space = " ") =>
  ["", "k", "M", "G", "T", "P"].map((prefix, power) => [1000 ** power, space + prefix + unit]);

const SCALES = new Map([
  [
    "s",
    [
      [1e-12, " ps"],
      [1e-9, " ns"],
      [1e-6, " µs"],
      [1e-3, " ms"],
      [1, " s"],
    ],
  ],
  ["B", decimal("B")],
  ["B/s", decimal("B/s")],
  ["FLOP/s", decimal("FLOP/s")],
  ["1/s", decimal("/s", "")],
]);

/** Rounds as Python does: from the exact binary value, and ties to even. */
function numbers(options) {
  const { format } = new Intl.NumberFormat("en", { roundingMode: "halfEven", ...options });
  return (value) => format(value.toPrecision(30));
}

const dates = (options) => {
  let formatter;
  return (seconds) => (formatter ??= new Intl.DateTimeFormat("en-GB", options)).format(seconds * 1000);
};
const threeDigits = numbers({ minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const oneDecimal = numbers({ minimumFractionDigits: 1, maximumFractionDigits: 1 });
const sixDigits = numbers({ maximumSignificantDigits: 6 });
const wholeNumber = numbers({ maximumFractionDigits: 0 });
const isExtreme = (value) => Math.abs(value) >= 1e12 || Math.abs(value) < 1e-6;

function figure(value) {
  if (isExtreme(value)) return value.toPrecision(3);
  return (Math.abs(value) >= 99.95 ? wholeNumber : threeDigits)(value);
}

export const number = (value) => (isExtreme(value) ? String(Number(value.toPrecision(6))) : sixDigits(value));

export const day = dates({ dateStyle: "medium" });
export const moment = dates({
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});

function scaled(value, unit, digits) {
  const scales = SCALES.get(unit) ?? [[1, unit && ` ${unit}`]];
  if (value === 0) return `0 ${unit}`.trim();
  const size = Math.abs(Number(value.toPrecision(3)));
  const [factor, suffix] = scales.findLast(([from]) => from <= size) ?? scales[0];
  const whole = factor === 1 && unit !== "s" && Number.isSafeInteger(value);
  return (whole ? wholeNumber(value) : digits(value / factor)) + suffix;
}

export const quantity = (value, unit) => (value == null ? "–" : scaled(value, unit, figure));

/** For an axis, whose round values need no padding but may differ only in the fourth digit. */
export const tick = (value, unit) => scaled(value, unit, number);

export const percent = (share) => `${(Math.abs(share) < 0.0995 ? oneDecimal : wholeNumber)(share * 100)}%`;

const factorOf = (ratio) => Math.max(ratio, 1 / ratio);

/** The size of a change, whichever way it goes: `5.2%` or `3.01×`. A `rough` one has fewer digits. */
function size(ratio, asFactor, rough) {
  const factor = factorOf(ratio);
  if (factor >= 100) return `${figure(factor)}×`;
  if (!asFactor) return rough ? `${wholeNumber((factor - 1) * 100)}%` : percent(factor - 1);
  return `${(rough ? (factor < 9.95 ? oneDecimal : wholeNumber) : figure)(factor)}×`;
}

function direction(worse, { unit, better }) {
  if (better === "unknown") return worse ? "higher" : "lower";
  if (unit === "s" || unit.endsWith("/s")) return worse ? "slower" : "faster";
  return worse ? "worse" : "better";
}

/** `5.2% slower`, `3.01× faster` or `12% worse`. `ratio` is above 1 when worse; `series` has a `unit`. */
export function changeText(ratio, series, rough = false) {
  const text = size(ratio, factorOf(ratio) >= FIRST_FACTOR, rough);
  return text === "0.0%" || text === "0%" ? "no change" : `${text} ${direction(ratio > 1, series)}`;
}

/** What follows a change: `24% to 26%`. With both directions, or `alone`: `2.0% faster to 6.3% slower`. */
export function intervalText({ ratio, low, high }, series, rough = false, alone = false) {
  if (low == null || high == null) return "";
  if (alone || (low < 1 && 1 < high))
    return unique([low, high].map((bound) => changeText(bound, series, rough))).join(" to ");
  const bounds = [low, high].sort((a, b) => factorOf(a) - factorOf(b));
  const [least, most] = bounds.map((bound) => size(bound, factorOf(ratio) >= FIRST_FACTOR, rough));
  return least === most ? "" : `${least} to ${most}`;
}

/** A stored change, which has no ratio where it meets zero, and may be a forecast for a `gpu`. */
export function eventText({ ratio, rose, old, new: now, gpu }, series) {
  if (gpu) return `about ${changeText(ratio, series, true)}`;
  if (ratio == null) {
    const side = now === 0 ? "now 0" : `was ${quantity(old ?? 0, series.unit)}`;
    return `${direction(rose, series)} (${side})`;
  }
  const text = changeText(ratio, series);
  return text === "no change" && ratio !== 1 ? `under 0.1% ${direction(rose, series)}` : text;
}

export const count = (amount, one, many = `${one}s`) =>
  `${amount.toLocaleString("en")} ${amount === 1 ? one : many}`;

/** `a, b and c`. */
export const listed = (parts) => parts.join(", ").replace(/, (?!.*, )/, " and ");

export const streamName = (stream) => (stream.label ? `${stream.suite} · ${stream.label}` : stream.suite);

export const isoDate = (seconds) => new Date(seconds * 1000).toISOString();
