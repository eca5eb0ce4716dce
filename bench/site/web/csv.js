import { button } from "controls.js";
import { h } from "dom.js";
import { loadLibrary } from "store.js";

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
const asText = (cell) => (typeof cell === "string" && /^([\t\r]|\s*[=+\-@])/.test(cell) ? `'${cell}` : cell);

/** `records` gives objects with the same keys, which become the columns. */
export const csvButton = (name, records) =>
  button("csv", "Download CSV", async () => {
    await loadLibrary();
    const all = records();
    const rows = [Object.keys(all[0] ?? {}), ...all.map(Object.values)];
    const text = d3.csv.formatRows(rows.map((row) => row.map((cell) => String(asText(cell) ?? ""))));
    const href = URL.createObjectURL(new Blob([text, "\n"], { type: "text/csv" }));
    h("a", { href, download: `${name.replace(/[^\w.=-]+/g, "_")}.csv` }).click();
    URL.revokeObjectURL(href);
  });
