// A list that the broker filters, sorts and pages, so that its length does not matter to the browser.
import { path } from "../app/api.js";
import { refine } from "../app/router.js";
import { hasManyVhosts, session } from "../app/session.js";
import { html } from "../lit.js";
import { options } from "./fields.js";
import { icon } from "./icons.js";
import { emptyState, when } from "./layout.js";
import { loadPage, pager } from "./paging.js";
import { table } from "./table.js";

const TYPING_PAUSE_MS = 150;

let typing;

export const vhostColumn = () => ({
  label: "Virtual host",
  sort: "vhost",
  hidden: !hasManyVhosts(),
  cell: (row) => html`<bdi class="muted">${row.vhost}</bdi>`,
});

export const vhostAndName = (row) => path`${row.vhost}/${row.name}`;

export function loadListing(resource, query) {
  const { sort, descending } = orderOf(query);
  const route = query.vhost ? resource + path`/${query.vhost}` : resource;
  return loadPage(route, query.page, { name: query.name, sort, sort_reverse: descending });
}

export function listing({ noun, query, page, columns, key = vhostAndName, filterBy = "name", byVhost = true, empty }) {
  const noMatch = emptyState(`No ${noun} match`, `The filter looks for its text anywhere in the ${filterBy}.`);
  return html`
    <div class="card">
      <div class="toolbar">
        <label class="filter">
          ${icon("search")}
          <input type="search" aria-label="Filter ${noun}" placeholder="Filter by ${filterBy}" spellcheck="false"
            value=${query.name ?? ""} @input=${filter}>
        </label>
        ${when(byVhost && hasManyVhosts(), vhostFilter(query))}
        ${pager(page)}
      </div>
      ${table({ columns, rows: page.items, key, order: orderOf(query), empty: query.name ? noMatch : empty })}
    </div>`;
}

function orderOf(query) {
  return { sort: query.sort ?? "name", descending: query.order === "desc" };
}

function filter({ target }) {
  clearTimeout(typing);
  const apply = () => target.isConnected && refine({ name: target.value.trim(), page: null }, { replace: true });
  typing = setTimeout(apply, TYPING_PAUSE_MS);
}

function vhostFilter(query) {
  return html`
    <select aria-label="Virtual host" @change=${(event) => refine({ vhost: event.target.value, page: null })}>
      <option value="">All virtual hosts</option>
      ${options(session.vhosts, query.vhost)}
    </select>`;
}
