// A table that shows its rows a page at a time, since thousands of them would hold up the page.

import { button } from "controls.js";
import { h } from "dom.js";
import { recall, remember } from "route.js";

/**
 * A column is `{ title, cell, class }`; a false one is left out. Back finds the table by its `name`.
 * On a phone, a `stacked` table puts each row's figures under its first cell.
 */
export function table(name, allColumns, rows, { pageSize = 50, stacked = false } = {}) {
  const columns = allColumns.filter(Boolean);
  const body = h("tbody");
  const cell = (column, row) =>
    h("td", { class: column.class, "data-title": column.title }, column.cell(row));
  const heading = (column) => h("th", { scope: "col", class: column.class }, column.title);

  function show(amount) {
    const added = rows.slice(body.childElementCount, amount);
    body.append(
      ...added.map((row) =>
        h(
          "tr",
          null,
          columns.map((column) => cell(column, row)),
        ),
      ),
    );
    const left = rows.length - body.childElementCount;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.hidden = !left;
  }
  function showMore() {
    show(body.childElementCount + 4 * pageSize);
    remember({ [`rows of ${name}`]: body.childElementCount });
  }

  const more = button(null, "", showMore, { class: "more" });
  show(recall(`rows of ${name}`) ?? pageSize);
  const head = h("thead", null, h("tr", null, columns.map(heading)));
  return h("div", { id: name }, h("table", { class: stacked && "stacked" }, head, body), more);
}
