import { unlistedNotice } from "../app/permission-notices.js";
import { hrefs } from "../app/router.js";
import { vhostsTo } from "../app/session.js";
import { html } from "../lit.js";
import { addButton } from "../ui/buttons.js";
import { count } from "../ui/format.js";
import { amount, emptyState, pageHeader, when } from "../ui/layout.js";
import { queueLink } from "../ui/links.js";
import { listing, loadListing, vhostColumn } from "../ui/listing.js";
import { rateColumn } from "../ui/rates.js";
import { declareQueue } from "./actions.js";
import { COUNTS, deadLettersOf, OLDEST_COLUMN } from "./counts.js";

export function queuesPage({ query }) {
  return { title: "Queues", live: true, load: () => loadListing("queues", query), view: (page) => view(page, query) };
}

function view(page, query) {
  const declare = addButton("New queue", () => declareQueue(query.vhost));
  const empty = emptyState("No queues yet", "They appear when a client declares them.");
  return html`
    ${pageHeader({ title: "Queues", actions: when(vhostsTo("configure").length, declare) })}
    ${unlistedNotice()}
    ${listing({ noun: "queues", query, page, columns: columns(), empty })}`;
}

function columns() {
  const countColumn = ({ label, field, tone, hint }) => ({
    label,
    hint,
    kind: "number",
    sort: field,
    cell: field === "messages_dead" ? deadCell : (queue) => amount(queue[field], tone),
  });
  return [
    { label: "Name", kind: "name", sort: "name", cell: (queue) => queueLink(queue.vhost, queue.name) },
    vhostColumn(),
    ...COUNTS.map(countColumn),
    OLDEST_COLUMN,
    { label: "Consumers", kind: "number", sort: "consumers", cell: (queue) => amount(queue.consumers) },
    rateColumn("In", "publish"),
  ];
}

function deadCell(queue) {
  const { name, messages } = deadLettersOf(queue);
  if (!messages) return amount(0);
  const href = hrefs.dead(queue.vhost, name);
  if (name === queue.name) return html`<a href=${href}>${amount(messages, "bad")}</a>`;
  // These have their own row, and are sorted and added up there.
  return html`<a class="amount bad elsewhere" href=${href} title="Held in ${name}">(${count(messages)})</a>`;
}
