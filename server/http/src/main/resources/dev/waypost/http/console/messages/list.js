// Messages as rows, wherever they are listed.
import { hrefs } from "../app/router.js";
import { html } from "../lit.js";
import { duration } from "../ui/format.js";
import { code, NONE, time, when } from "../ui/layout.js";
import { exchangeLink, link, queueLink } from "../ui/links.js";
import { table } from "../ui/table.js";
import { stateBadge } from "./states.js";

const MAX_QUEUES_NAMED = 2;

export function messageName(message) {
  return message.message_id || `Message ${message.ref}`;
}

/** A row's unique key. It is not just the ref: one queue can hold several dead letters of a message. */
export const rowKey = (message) => message.letter ?? message.ref;

/** With `inQueue`, the state is the one in that queue. `last` replaces the column of the time. */
export function messagesTable({ vhost, messages, inQueue, selection, last, empty }) {
  const stateOf = (message) => message.queues.find((queue) => queue.name === inQueue)?.state ?? message.state;
  const columns = [
    ...(selection ? [selection.column(messages, messageName)] : []),
    { label: "Message", kind: "wide", cell: (message) => summary(vhost, message, inQueue, stateOf(message)) },
    { label: "State", cell: (message) => stateBadge(stateOf(message)) },
    {
      label: "Due",
      kind: "number",
      hidden: !messages.some((message) => stateOf(message) === "delayed"),
      cell: (message) => (stateOf(message) === "delayed" ? due(message.due_at) : NONE),
    },
    {
      label: "Died in",
      kind: "short",
      hidden: !messages.some((message) => message.died_in),
      cell: ({ died_in: queue }) => (queue ? queueLink(vhost, queue) : NONE),
    },
    { label: "Order key", kind: "short", cell: ({ order_key: key }) => (key == null ? NONE : code(key)) },
    { label: "Queue", kind: "short", hidden: inQueue !== undefined, cell: (message) => queuesCell(vhost, message) },
    last ?? { label: "Published", kind: "number", cell: (message) => time(message.published_at) },
  ];
  return table({ columns, rows: messages, key: rowKey, empty });
}

// A message's error is shown instead of its body's preview, unless it has been acked since.
function summary(vhost, message, queue, state) {
  const failing = message.error && state !== "acked";
  const href = hrefs.message(vhost, message.ref, { queue, died_in: message.died_in });
  return html`
    <div class="line">${link(href, messageName(message))}</div>
    <div class="line ${failing ? "error" : "preview"}">${failing ? message.error : message.preview}</div>`;
}

function due(at) {
  return html`${time(at)} <div class="muted">in ${duration(Math.max(0, Date.parse(at) - Date.now()))}</div>`;
}

function queuesCell(vhost, { queues, exchange }) {
  if (queues.length === 0) return html`<span class="muted">via</span> ${exchangeLink(vhost, exchange)}`;
  const more = queues.length - MAX_QUEUES_NAMED;
  return html`
    ${queues.slice(0, MAX_QUEUES_NAMED).map((queue) => html`<div class="line">${queueLink(vhost, queue.name)}</div>`)}
    ${when(more > 0, html`<div class="muted">and ${more} more</div>`)}`;
}
