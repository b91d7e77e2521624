// A message's events in order, with the time that passed between them.
import { html, join } from "../lit.js";
import { count, duration, moment, plural } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { code, time, when } from "../ui/layout.js";
import { exchangeLink, queueLink } from "../ui/links.js";

const KEPT_AT_EACH_END = 8;
const UTC_TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/;

/** For each type of event: its words, the word before its queue, its icon and its tone. */
const EVENTS = {
  published: ["Published", "to", "publish", "info"],
  prepared: ["Prepared", "", "lock", "later"],
  checked: ["Asked its publisher", "", "undecided", "muted"],
  undecided: ["Set aside", "", "alert", "bad"],
  committed: ["Committed", "", "check", "good"],
  rolled_back: ["Rolled back", "", "back", "muted"],
  delayed: ["Delayed", "for", "clock", "later"],
  queued: ["Queued", "in", "queues", "muted"],
  blocked: ["Blocked by its key", "in", "lock", "warn"],
  delivered: ["Delivered", "from", "right", "muted"],
  failed: ["Failed", "in", "alert", "warn"],
  returned: ["Returned", "to", "back", "muted"],
  acked: ["Acked", "in", "check", "good"],
  dead: ["Died", "in", "cross", "bad"],
  expired: ["Expired", "in", "clock", "warn"],
  cancelled: ["Cancelled", "in", "cross", "muted"],
  released: ["Released early", "to", "right", "later"],
  unroutable: ["Reached no queue", "", "alert", "bad"],
  duplicate: ["Dropped as a duplicate", "by", "copy", "muted"],
  refused: ["Refused", "by", "cross", "bad"],
  discarded: ["Discarded", "from", "cross", "muted"],
  resent: ["Resent", "to", "refresh", "info"],
};

export function timeline(vhost, message) {
  const entries = withoutRepetition(message.events).map((event) => entry(vhost, message, event));
  const list = (some) => html`<ol class="timeline">${some}</ol>`;
  if (entries.length <= 3 * KEPT_AT_EACH_END) return list(entries);
  const between = entries.slice(KEPT_AT_EACH_END, -KEPT_AT_EACH_END);
  const omitted = message.events_omitted ? `, and ${count(message.events_omitted)} that are left out` : "";
  return html`
    ${list(entries.slice(0, KEPT_AT_EACH_END))}
    <details>
      <summary class="fold">${plural(between.length, "more event")}${omitted}</summary>
      ${list(between)}
    </details>
    ${list(entries.slice(-KEPT_AT_EACH_END))}`;
}

// Hides what the event before has shown: an ack or a failure has its delivery's consumer, and dead-lettering has the
// failure's error.
function withoutRepetition(events) {
  return events.map((event, index) => {
    const before = events[index - 1];
    if (event.type === "delivered" || before?.queue !== event.queue) return event;
    const sameActor = ["consumer", "user", "connection"].every((part) => before[part] === event[part]);
    return {
      ...event,
      ...(sameActor && { consumer: null, user: null, connection: null }),
      ...(before.error === event.error && { error: null }),
    };
  });
}

function entry(vhost, message, event) {
  const [words, preposition, symbol, tone] = EVENTS[event.type] ?? [event.type, "in", "info", "muted"];
  const place =
    event.type === "published" ? exchangeLink(vhost, message.exchange) : event.queue && queueLink(vhost, event.queue);
  const reason = event.reason?.replace(UTC_TIME, (at) => moment(at));
  const actor = [
    event.consumer && html`consumer ${code(event.consumer)}`,
    event.user && html`user <bdi>${event.user}</bdi>`,
    event.connection && html`<bdi>${event.connection}</bdi>`,
  ].filter(Boolean);
  return html`
    <li>
      <span class="mark ${tone}">${icon(symbol)}</span>
      <div>
        <strong>${words}</strong> ${when(place, html`${preposition} ${place}`)}
        ${when(reason, html`<span class="muted">· ${reason}</span>`)}
        <div class="actor">${join(actor, " · ")}</div>
        ${when(event.error, html`<pre class="error">${event.error}</pre>`)}
      </div>
      <div class="when">
        ${time(event.at, { millis: true })}
        ${when(event.after_ms > 0, html`<small>+${duration(event.after_ms)}</small>`)}
      </div>
    </li>`;
}
