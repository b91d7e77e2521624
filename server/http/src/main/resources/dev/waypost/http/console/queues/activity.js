// What is going on in a queue now: the keys that are stuck, who consumes, and what has waited longest.
import { api, path } from "../app/api.js";
import { hrefs } from "../app/router.js";
import { may } from "../app/session.js";
import { consumersTable } from "../connections/consumers.js";
import { holdersCard } from "../connections/holders.js";
import { html, nothing } from "../lit.js";
import { messagesTable } from "../messages/list.js";
import { stateBadge } from "../messages/states.js";
import { duration } from "../ui/format.js";
import { amount, card, emptyState, time } from "../ui/layout.js";
import { link } from "../ui/links.js";
import { table } from "../ui/table.js";

const MAX_SHOWN = 10;
const STUCK_AFTER_MS = 2000;

export const activityTab = { label: "Activity", load, view };

async function load(vhost, name) {
  if (!may.read(vhost, name)) return null;
  const [keys, oldest] = await Promise.all([
    api.get(path`queues/${vhost}/${name}/keys`, { limit: 5 * MAX_SHOWN }),
    api.get(path`queues/${vhost}/${name}/oldest`, { limit: MAX_SHOWN }),
  ]);
  // In a busy queue some keys always wait for a moment, and would make the page jump about.
  const stuck = keys.items.filter((key) => Date.now() - Date.parse(key.since) >= STUCK_AFTER_MS);
  return { keys: stuck.slice(0, MAX_SHOWN), oldest: oldest.items };
}

function view(queue, contents) {
  const nobody = emptyState("No consumers", "Messages wait here until a client subscribes or gets them.");
  return html`
    ${contents?.keys.length ? stuckKeysCard(queue, contents.keys) : nothing}
    ${holdersCard(queue.holder_details, "connection")}
    ${card({ title: "Consumers" }, consumersTable(queue.consumer_details ?? [], { show: "connection", empty: nobody }))}
    ${contents ? oldestCard(queue, contents.oldest) : nothing}`;
}

function stuckKeysCard({ vhost, name }, keys) {
  const columns = [
    { label: "Order key", kind: "name", cell: ({ key }) => link(hrefs.search({ vhost, queue: name, key }), key) },
    { label: "Held by a message that is", cell: ({ holder }) => stateBadge(holder) },
    { label: "Since", cell: ({ since }) => time(since) },
    { label: "Waiting", kind: "number", cell: ({ waiting }) => amount(waiting, "warn") },
  ];
  const about = "One message of a key is out at a time. Its later ones wait; other keys go on.";
  return card({ title: "Stuck keys", about }, table({ columns, rows: keys, key: ({ key }) => key }));
}

function oldestCard({ vhost, name }, messages) {
  const last = { label: "Age", kind: "number", cell: (message) => duration(message.age_ms) };
  const empty = emptyState(
    "The queue is empty",
    html`Its past messages are in ${link(hrefs.search({ vhost, queue: name }), "the history")}.`,
  );
  return card({ title: "Oldest messages" }, messagesTable({ vhost, messages, inQueue: name, last, empty }));
}
