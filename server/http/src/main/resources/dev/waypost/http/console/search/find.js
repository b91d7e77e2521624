// Turns one question into as many of the API's searches as it takes.
import { api, path } from "../app/api.js";

const PAGE_SIZE = 50;
const SCAN_PATIENCE_MS = 1500;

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

/** The results' filter, closed to what is published later: nobody has seen that. */
export function closedFilter({ filter, items, next, askedAt }) {
  // The broker's own times are to be trusted over this machine's clock, but an unread page may hold a later one.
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
  } while (cursor && items.length < wanted && Date.now() - startedAt < SCAN_PATIENCE_MS);
  return { ...results, items, next: cursor };
}
