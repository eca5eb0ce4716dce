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

export function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** How far a factor is from 1, the same for a doubling as for a halving. */
export const magnitude = (factor) => (factor > 0 ? Math.abs(Math.log(factor)) : 0);

export const largestFirst = (items, factorOf) =>
  [...items].sort((a, b) => magnitude(factorOf(b)) - magnitude(factorOf(a)));

/** Puts `n=64` before `n=128`. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;
