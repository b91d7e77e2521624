import { api } from "../app/api.js";
import { refine } from "../app/router.js";
import { html } from "../lit.js";
import { count } from "./format.js";
import { when } from "./layout.js";

const PAGE_SIZE = 50;

export async function loadPage(route, number, query) {
  try {
    return await api.get(route, { ...query, page: number ?? 1, page_size: PAGE_SIZE });
  } catch (error) {
    if (error.status === 400 && number) return loadPage(route, null, query); // The list has shrunk below that page.
    throw error;
  }
}

/** `parameter` is the page number's name in the address. */
export function pager({ items, page, page_count: pages, filtered_count: total }, parameter = "page") {
  const first = (page - 1) * PAGE_SIZE + 1;
  const extent =
    pages > 1 ? `${count(first)}–${count(first + items.length - 1)} of ${count(total)}` : `${count(total)} in all`;
  // Not `disabled`, which would throw the keyboard's focus away on the last page.
  const turn = (label, to) => {
    const possible = to >= 1 && to <= pages;
    const go = () => possible && refine({ [parameter]: to });
    return html`<button aria-disabled=${!possible} @click=${go}>${label}</button>`;
  };
  return html`
    <div class="pager">
      <span class="muted">${when(total, extent)}</span>
      ${when(pages > 1, html`${turn("Previous", page - 1)} ${turn("Next", page + 1)}`)}
    </div>`;
}
