// Links to the things that the broker names.
import { hrefs } from "../app/router.js";
import { html } from "../lit.js";

export function link(href, name) {
  return html`<a href=${href}><bdi>${name}</bdi></a>`;
}

export const queueLink = (vhost, name) => link(hrefs.queue(vhost, name), name);
export const exchangeLink = (vhost, name) => link(hrefs.exchange(vhost, name), name || "(default)");
export const connectionLink = (name) => link(hrefs.connection(name), name);
