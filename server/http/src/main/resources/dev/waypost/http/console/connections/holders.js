// Unacked messages that no current consumer holds: from basic.get, an HTTP pull or a cancelled consumer.
import { html } from "../lit.js";
import { amount, card, code, when } from "../ui/layout.js";
import { connectionLink, queueLink } from "../ui/links.js";
import { count } from "../ui/format.js";
import { table } from "../ui/table.js";

const MAX_SHOWN = 25;
const TAKEN_BY = {
  get: () => code("basic.get"),
  pull: () => "A pull over HTTP",
  cancelled_consumer: (tag) => html`The cancelled consumer ${code(tag)}`,
};

/** `show` names the columns to add, "queue" or "connection": the one that the page is not about. */
export function holdersCard(holders, show) {
  const ofClient = (label, cell) => ({ label, hidden: show !== "connection", cell: (row) => cell(row.channel_details) });
  const columns = [
    { label: "Taken by", kind: "name", cell: (holder) => TAKEN_BY[holder.kind](holder.consumer_tag) },
    { label: "Queue", hidden: show !== "queue", cell: ({ queue }) => queueLink(queue.vhost, queue.name) },
    ofClient("Connection", (channel) => connectionLink(channel.connection_name)),
    ofClient("Client", (channel) => channel.user_provided_name),
    ofClient("User", (channel) => channel.user),
    { label: "Unacked", kind: "number", cell: (holder) => amount(holder.messages_unacknowledged) },
  ];
  const rows = holders.toSorted((a, b) => b.messages_unacknowledged - a.messages_unacknowledged).slice(0, MAX_SHOWN);
  const key = (holder) => JSON.stringify([holder.channel_details.name, holder.queue.name, holder.consumer_tag]);
  const about = "These messages return to the queue when their holder times out or its connection closes.";
  const cut = html`<footer class="muted">The ${MAX_SHOWN} largest of ${count(holders.length)}</footer>`;
  const content = html`${table({ columns, rows, key })} ${when(holders.length > MAX_SHOWN, cut)}`;
  return when(holders.length, card({ title: "Unacked without a consumer", about }, content));
}
