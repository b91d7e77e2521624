// The address after "#" names all that a page shows, so every view can be linked.
import { path, queryString } from "./api.js";

let changed = () => {};

export const hrefs = {
  queue: (vhost, name, query) => path`#/queues/${vhost}/${name}` + queryString(query),
  queues: (query) => `#/queues${queryString(query)}`,
  dead: (vhost, name) => path`#/dead/${vhost}/${name}`,
  undecided: () => "#/undecided",
  exchange: (vhost, name) => path`#/exchanges/${vhost}/${name || "amq.default"}`,
  connection: (name) => path`#/connections/${name}`,
  message: (vhost, ref, query) => path`#/messages/${vhost}/${ref}` + queryString(query),
  search: (query) => `#/search${queryString(query)}`,
  publish: (query) => `#/publish${queryString(query)}`,
  policy: (vhost, name) => path`#/policies/${vhost}/${name}`,
  user: (name) => path`#/users/${name}`,
};

/** "#/queues/%2F/orders?tab=bindings" is section "queues", names ["/", "orders"] and query { tab: "bindings" }. */
export function currentRoute() {
  const [, place, parameters] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const query = Object.fromEntries(new URLSearchParams(parameters));
  try {
    const [section, ...names] = place.replace(/\/$/, "").split("/").map(decodeURIComponent);
    return { place, section, names, query };
  } catch {
    return { place, section: place, names: [], query }; // Cut off inside an escape, so no page has this name.
  }
}

/** The listener's `fresh` is false when only the view of the same page was refined. */
export function onRouteChange(listener) {
  changed = listener;
  addEventListener("hashchange", () => listener({ fresh: true }));
}

export function go(href) {
  setAddress(href);
  changed({ fresh: true });
}

/** Changes the query, and leaves focus and scrolling alone. With `replace`, Back skips this step. */
export function refine(changes, { replace } = {}) {
  setAddress(refined(changes), replace);
  changed({ fresh: false });
}

export function refined(changes) {
  const { place, query } = currentRoute();
  return `#/${place}${queryString({ ...query, ...changes })}`;
}

function setAddress(href, replace = href === location.hash) {
  history[replace ? "replaceState" : "pushState"](null, "", href);
}
