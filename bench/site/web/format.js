// Numbers and dates as people read them.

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

const numbers = (options) => new Intl.NumberFormat("en", options).format;
const dates = (options) => {
  let formatter;
  return (seconds) => (formatter ??= new Intl.DateTimeFormat("en-GB", options)).format(seconds * 1000);
};
const threeDigits = numbers({ minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
export const number = numbers({ maximumSignificantDigits: 6 });
export const day = dates({ dateStyle: "medium" });
export const moment = dates({ dateStyle: "medium", timeStyle: "short" });

function scaled(value, unit, digits) {
  const scales = SCALES.get(unit) ?? [[1, unit && ` ${unit}`]];
  if (value === 0) return `0 ${unit}`;
  const size = Math.abs(Number(value.toPrecision(3)));
  const [factor, suffix] = scales.findLast(([from]) => from <= size) ?? scales[0];
  const whole = factor === 1 && unit !== "s" && Number.isInteger(value);
  return (whole ? number(value) : digits(value / factor)) + suffix;
}

export const quantity = (value, unit) => (value == null ? "–" : scaled(value, unit, threeDigits));

/** For an axis, whose round values need no padding but may differ only in the fourth digit. */
export const tick = (value, unit) => scaled(value, unit, number);

export const percent = (share) => `${(share * 100).toFixed(Math.abs(share) < 0.0995 ? 1 : 0)}%`;

/** The size of a change, whichever way it goes: `5.2%` or `3.01×`. */
function size(ratio) {
  const factor = Math.max(ratio, 1 / ratio);
  return factor < 1.5 ? percent(factor - 1) : `${threeDigits(factor)}×`;
}

/** `ratio` is above 1 when worse. */
export function verdictText(ratio, unit) {
  const [worse, better] = unit === "s" || unit.endsWith("/s") ? ["slower", "faster"] : ["worse", "better"];
  return `${size(ratio)} ${ratio > 1 ? worse : better}`;
}

/** New over old: `+5.2%`, `−40%`, `3.01×` or `÷12.5`. */
export function signed(factor) {
  if (factor >= 2) return `${threeDigits(factor)}×`;
  if (factor > 0 && factor <= 0.25) return `÷${threeDigits(1 / factor)}`;
  const text = percent(Math.abs(factor - 1));
  return text === "0.0%" ? text : (factor > 1 ? "+" : "−") + text;
}

export const count = (amount, one, many = `${one}s`) =>
  `${amount.toLocaleString("en")} ${amount === 1 ? one : many}`;

export const streamName = (stream) => (stream.label ? `${stream.suite} · ${stream.label}` : stream.suite);

export const hardwareOf = (run) => (run.machine.fingerprint === "unknown" ? "" : run.machine.hardware);
