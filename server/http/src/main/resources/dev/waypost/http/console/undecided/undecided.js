// The two-phase transactions that wait for a commit or a rollback, the oldest first.
import { hrefs } from "../app/router.js";
import { html } from "../lit.js";
import { stateBadge } from "../messages/states.js";
import { count, moment } from "../ui/format.js";
import { amount, code, emptyState, pageHeader, time, when } from "../ui/layout.js";
import { exchangeLink, link, queueLink } from "../ui/links.js";
import { listing, loadListing, vhostColumn } from "../ui/listing.js";
import { actionsColumn } from "../ui/table.js";
import { decisionButtons } from "./actions.js";

export function undecidedPage(route) {
  const query = { sort: "prepared_at", ...route.query };
  return { title: "Undecided", live: true, load: () => loadListing("prepared", query), view: (page) => view(query, page) };
}

function view(query, page) {
  const columns = [
    { label: "Transaction", kind: "name", sort: "name", cell: transaction },
    vhostColumn(),
    { label: "State", sort: "state", cell: (open) => stateBadge(open.state) },
    { label: "Messages", kind: "number", sort: "messages", cell: (open) => amount(open.messages) },
    { label: "Prepared", kind: "number", sort: "prepared_at", cell: (open) => time(open.prepared_at) },
    { label: "Asked through", kind: "short", sort: "check_queue", cell: checksCell },
    actionsColumn((open) => decisionButtons(open.vhost, open.id, "small")),
  ];
  const empty = emptyState(
    "Nothing is undecided",
    "A two-phase publish shows here from its prepare until its commit or rollback, if you may write to its exchange.",
  );
  const about = "Two-phase publishes that wait for a commit or a rollback. After 15 checks the broker stops asking.";
  return html`
    ${pageHeader({ title: "Undecided", about })}
    ${listing({ noun: "transactions", filterBy: "id", query, page, columns, empty })}`;
}

function transaction({ vhost, id, ref, messages, exchange, routing_key: key }) {
  return html`
    ${link(messages === 1 ? hrefs.message(vhost, ref) : hrefs.search({ vhost, transaction: id }), id)}
    <div class="muted">${exchangeLink(vhost, exchange)} ${when(key, code(key))}</div>`;
}

function checksCell({ vhost, check_queue: queue, checks, next_check_at: next }) {
  return html`
    ${queueLink(vhost, queue)}
    <div class="muted">${count(checks)} sent${next ? `, next at ${moment(next)}` : ""}</div>`;
}
