import { unlistedNotice } from "../app/permission-notices.js";
import { hrefs } from "../app/router.js";
import { vhostsTo } from "../app/session.js";
import { html } from "../lit.js";
import { addButton } from "../ui/buttons.js";
import { amount, emptyState, inlineTable, pageHeader, when } from "../ui/layout.js";
import { exchangeLink, link } from "../ui/links.js";
import { listing, loadListing, vhostColumn } from "../ui/listing.js";
import { rateColumn } from "../ui/rates.js";
import { declareExchange } from "./actions.js";

export function exchangesPage({ query }) {
  return {
    title: "Exchanges",
    live: true,
    load: () => loadListing("exchanges", query),
    view: (page) => view(page, query),
  };
}

function view(page, query) {
  const declare = addButton("New exchange", () => declareExchange(query.vhost));
  const columns = [
    { label: "Name", kind: "name", sort: "name", cell: (exchange) => exchangeLink(exchange.vhost, exchange.name) },
    vhostColumn(),
    { label: "Type", sort: "type", cell: (exchange) => exchange.type },
    { label: "Arguments", cell: (exchange) => inlineTable(exchange.arguments) },
    rateColumn("In", "publish_in"),
    {
      label: "Unroutable",
      hint: "Messages that reached no queue since the broker started",
      kind: "number",
      sort: "message_stats.unroutable",
      cell: unroutableCell,
    },
  ];
  const empty = emptyState("No exchanges", "Your user has no virtual host to see.");
  return html`
    ${pageHeader({ title: "Exchanges", actions: when(vhostsTo("configure").length, declare) })}
    ${unlistedNotice()}
    ${listing({ noun: "exchanges", query, page, columns, empty })}`;
}

function unroutableCell({ vhost, name, message_stats: stats }) {
  if (!stats?.unroutable) return amount(0);
  return link(hrefs.search({ vhost, exchange: name || "amq.default", state: "unroutable" }), amount(stats.unroutable, "warn"));
}
