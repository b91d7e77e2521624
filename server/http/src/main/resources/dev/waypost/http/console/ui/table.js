import { refine } from "../app/router.js";
import { html, nothing, repeat } from "../lit.js";

/**
 * A column is { label, cell(row), kind?, sort?, hint?, hidden? }. Its `kind` is a class, such as "number", and its
 * `sort` the API's field. `order` is the present { sort, descending }. `key(row)` keeps a row's elements, and so the
 * focus, with that row when it moves.
 */
export function table({ columns, rows, key, order, empty }) {
  if (rows.length === 0) return empty;
  const shown = columns.filter((column) => !column.hidden);
  const cells = (row) => shown.map((column) => html`<td class=${column.kind ?? nothing}>${column.cell(row)}</td>`);
  return html`
    <div class="scroller">
      <table>
        <thead><tr>${shown.map((column) => heading(column, order))}</tr></thead>
        <tbody>${repeat(rows, key, (row) => html`<tr>${cells(row)}</tr>`)}</tbody>
      </table>
    </div>`;
}

/** The last column, which holds a row's buttons. */
export function actionsColumn(cell) {
  return { label: html`<span class="visually-hidden">Actions</span>`, kind: "row-actions", cell };
}

function heading(column, order) {
  const sortable = order && column.sort;
  const sorted = sortable && order.sort === column.sort;
  // The largest numbers are the interesting ones.
  const descending = sorted ? !order.descending : column.kind === "number";
  const sortByIt = () => refine({ sort: column.sort, order: descending ? "desc" : null, page: null });
  return html`
    <th scope="col" class=${column.kind ?? nothing} title=${column.hint ?? nothing}
      aria-sort=${sorted ? (order.descending ? "descending" : "ascending") : nothing}>
      ${sortable ? html`<button @click=${sortByIt}>${column.label}</button>` : column.label}
    </th>`;
}
