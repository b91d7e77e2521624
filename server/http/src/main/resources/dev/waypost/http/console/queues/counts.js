// The message counts by state, of a queue or of the whole broker.
import { html } from "../lit.js";
import { duration } from "../ui/format.js";
import { NONE, amount } from "../ui/layout.js";

export const COUNTS = [
  { label: "Ready", field: "messages_ready", state: "queued", hint: "Waiting for a consumer" },
  { label: "Unacked", field: "messages_unacknowledged", state: "unacked", hint: "With a client now" },
  { label: "Delayed", field: "messages_delayed", state: "delayed", hint: "Not due yet" },
  { label: "Retrying", field: "messages_retrying", state: "retrying", tone: "warn", hint: "Waiting after a failure" },
  { label: "Blocked", field: "messages_blocked", state: "blocked", tone: "warn", hint: "Behind their order key" },
  { label: "Dead", field: "messages_dead", state: "dead", tone: "bad", hint: "Given up on" },
];

export const OLDEST_COLUMN = {
  label: "Oldest",
  hint: "The age of the oldest message",
  kind: "number",
  sort: "oldest_message_age_ms",
  cell: ({ oldest_message_age_ms: age }) => (age == null ? NONE : duration(age)),
};

export function countTiles(counts, hrefOf) {
  const tile = (kind) => html`
    <a class="tile" href=${hrefOf(kind)}>
      <span>${kind.label}</span> <strong>${amount(counts[kind.field], kind.tone)}</strong> <small>${kind.hint}</small>
    </a>`;
  return html`<div class="tiles card">${COUNTS.map(tile)}</div>`;
}

/** A queue's dead letters: those that it holds, or else those in NAME.dead. */
export function deadLettersOf(queue) {
  return queue.messages_dead || !queue.dead_queue
    ? { name: queue.name, messages: queue.messages_dead }
    : queue.dead_queue;
}
