// A table that shows its rows a page at a time, since thousands of them would hold up the page.

import { button } from "controls.js";
import { h } from "dom.js";

/** A column is `{ title, cell, class }`; a false one is left out. */
export function table(allColumns, rows, pageSize = 50) {
  const columns = allColumns.filter(Boolean);
  const body = h("tbody");
  const more = button(null, "", () => show(4 * pageSize), { class: "more" });
  const line = (row) =>
    h(
      "tr",
      null,
      columns.map((column) => h("td", { class: column.class }, column.cell(row))),
    );

  function show(amount) {
    const from = body.childElementCount;
    body.append(...rows.slice(from, from + amount).map(line));
    const left = rows.length - body.childElementCount;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.hidden = !left;
  }

  show(pageSize);
  const head = h(
    "tr",
    null,
    columns.map((column) => h("th", { scope: "col", class: column.class }, column.title)),
  );
  return h("div", null, h("table", null, h("thead", null, head), body), more);
}
