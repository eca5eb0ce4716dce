export const unique = (items) => [...new Set(items)];

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const groups = (items, keyOf) => [...groupBy(items, keyOf).values()];

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const pairs = (items) => items.slice(1).map((item, index) => [items[index], item]);

export const ascending = (a, b) => a - b;

export const quantile = (numbers, share) =>
  [...numbers].sort(ascending)[Math.round((numbers.length - 1) * share)];

export const extent = (numbers) => [
  numbers.reduce((a, b) => Math.min(a, b), Infinity),
  numbers.reduce((a, b) => Math.max(a, b), -Infinity),
];

/** How far a ratio is from 1, the same for a doubling as for a halving. */
export const magnitude = (ratio) => Math.abs(Math.log(ratio));

/** Those without a score come last. */
export function highestFirst(items, scoreOf) {
  const scored = items.map((item) => [item, scoreOf(item)]);
  const has = ([, score]) => score != null && !Number.isNaN(score);
  const ranked = scored.filter(has).sort(([, a], [, b]) => (a === b ? 0 : b - a));
  return [...ranked, ...scored.filter((pair) => !has(pair))].map(([item]) => item);
}

/** Puts `n=64` before `n=128`. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;
