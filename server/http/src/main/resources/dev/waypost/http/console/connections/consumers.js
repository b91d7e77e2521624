import { html } from "../lit.js";
import { count } from "../ui/format.js";
import { amount, badge, code, when } from "../ui/layout.js";
import { connectionLink, queueLink } from "../ui/links.js";
import { table } from "../ui/table.js";
import { isOnCluster } from "./connections.js";

const MAX_SHOWN = 25;

/** `show` names the column to add, "queue" or "connection": the one that the page is not about. */
export function consumersTable(consumers, { show, empty }) {
  const columns = [
    { label: "Tag", kind: "name", cell: (consumer) => code(consumer.consumer_tag) },
    { label: "Queue", hidden: show !== "queue", cell: ({ queue }) => queueLink(queue.vhost, queue.name) },
    {
      label: "Connection",
      hidden: show !== "connection",
      cell: ({ channel_details: channel }) => connectionLink(channel.connection_name),
    },
    { label: "User", hidden: show !== "connection", cell: ({ channel_details: channel }) => channel.user },
    {
      label: "Node",
      hidden: show !== "connection" || !consumers.some(({ channel_details: channel }) => isOnCluster(channel)),
      cell: ({ channel_details: channel }) => channel.node,
    },
    { label: "Status", cell: (consumer) => (consumer.active ? badge("Active", "good") : badge("Standby")) },
    { label: "Acks", cell: (consumer) => (consumer.ack_required ? "Manual" : "Automatic") },
    {
      label: "Prefetch",
      kind: "number",
      cell: (consumer) => (consumer.prefetch_count ? count(consumer.prefetch_count) : "No limit"),
    },
    { label: "Unacked", kind: "number", cell: (consumer) => amount(consumer.messages_unacknowledged) },
  ];
  const key = (consumer) => `${consumer.channel_details.name} ${consumer.consumer_tag}`;
  // Those that hold the most come first, since one of them may be the one that is stuck.
  const busiest = () => consumers.toSorted((a, b) => b.messages_unacknowledged - a.messages_unacknowledged);
  const tooMany = consumers.length > MAX_SHOWN;
  return html`
    ${table({ columns, rows: tooMany ? busiest().slice(0, MAX_SHOWN) : consumers, key, empty })}
    ${when(tooMany, html`<footer class="muted">The ${MAX_SHOWN} busiest of ${count(consumers.length)}</footer>`)}`;
}
