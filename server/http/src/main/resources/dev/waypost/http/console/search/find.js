// Runs one search of the user as several of the API: across virtual hosts, pages and message bodies.
import { api, path } from "../app/api.js";

const PAGE_SIZE = 50;
const MAX_SCAN_MS = 1500;

/**
 * Looks in each virtual host, and in the bodies too if nothing has `q` as an id or a key. Resolves to the results
 * of the first host with any, which name in `alsoIn` the others that have some.
 */
export async function find(vhosts, filter) {
  const exact = await findAcross(vhosts, filter);
  if (exact.items.length || exact.next || !filter.q || filter.text) return exact;
  const { q, ...others } = filter;
  return { ...(await findAcross(vhosts, { ...others, text: q })), inBodies: true };
}

async function findAcross(vhosts, filter) {
  const askedAt = Date.now();
  const all = await Promise.all(vhosts.map((vhost) => scan({ vhost, filter, askedAt, items: [] }, askedAt)));
  const [first, ...others] = all.filter((results) => results.items.length);
  const unfinished = all.filter((results) => results.next && !results.items.length);
  const shown = first ?? unfinished[0] ?? all[0];
  const hosts = (list) => list.filter((results) => results !== shown).map((results) => results.vhost);
  return { ...shown, alsoIn: hosts(others), unfinishedIn: hosts(unfinished) };
}

/** The results' filter with an end time, so that it excludes later messages, which the user has not seen. */
export function closedFilter({ filter, items, next, askedAt }) {
  // The broker's times are safer than the browser's clock, but an unread page may hold a later message.
  const newest = items.reduce((latest, item) => Math.max(latest, Date.parse(item.published_at)), next ? askedAt : 0);
  return Date.parse(filter.to) <= newest ? filter : { ...filter, to: new Date(newest).toISOString() };
}

/** The same results with older ones added. */
export function findMore(results) {
  return scan(results, Date.now());
}

// The broker bounds each scan, so a page can be short, or empty, and still not be the last.
async function scan(results, startedAt) {
  const items = [...results.items];
  const wanted = items.length + PAGE_SIZE;
  let cursor = results.next;
  do {
    const page = await api.get(path`messages/${results.vhost}`, {
      ...results.filter,
      limit: wanted - items.length,
      cursor,
    });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor && items.length < wanted && Date.now() - startedAt < MAX_SCAN_MS);
  return { ...results, items, next: cursor };
}
