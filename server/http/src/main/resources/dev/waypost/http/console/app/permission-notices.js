// Notices that name the virtual hosts which the user cannot see, so that an empty page is not taken for good news.
import { html, nothing } from "../lit.js";
import { notice } from "../ui/layout.js";
import { session, vhostsTo } from "./session.js";

const MAX_NAMED = 5;

/** For the pages that list queues or exchanges. */
export function unlistedNotice() {
  return noticeOf(session.vhosts, "Queues and exchanges are not shown", "permissions");
}

export function unsearchedNotice() {
  return noticeOf(vhostsTo("read"), "Messages are not searched", "read permission");
}

function noticeOf(covered, loss, need) {
  const missed = session.knownVhosts.filter((vhost) => !covered.includes(vhost));
  if (covered.length === 0) return notice("info", `${loss}: your user has ${need} in no virtual host.`);
  if (missed.length === 0) return nothing;
  const names = missed.slice(0, MAX_NAMED).join(", ") + (missed.length > MAX_NAMED ? " and more" : "");
  return notice("info", html`${loss} in virtual host <bdi>${names}</bdi>, where your user has no ${need}.`);
}
