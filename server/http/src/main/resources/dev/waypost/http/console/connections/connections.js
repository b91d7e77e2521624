import { may } from "../app/session.js";
import { html } from "../lit.js";
import { plain } from "../ui/format.js";
import { amount, badge, emptyState, pageHeader, time, when } from "../ui/layout.js";
import { connectionLink } from "../ui/links.js";
import { listing, loadListing, vhostColumn } from "../ui/listing.js";

export function connectionsPage({ query }) {
  return {
    title: "Connections",
    live: true,
    load: () => loadListing("connections", query),
    view: (page) => view(page, query),
  };
}

/** What the application calls itself, or else its client library. */
export function clientName({ client_properties: client }) {
  return plain(client.connection_name ?? client.product ?? "");
}

/** A broker on its own is the node "waypost". */
export const isOnCluster = ({ node }) => node !== "waypost";

export function protocolOf({ protocol, ssl }) {
  return html`${protocol} ${when(ssl, badge("TLS", "good"))}`;
}

function view(page, query) {
  const columns = [
    { label: "Address", kind: "name", sort: "name", cell: (connection) => connectionLink(connection.name) },
    { label: "Client", sort: "client_properties.connection_name", cell: clientName },
    { label: "User", sort: "user", cell: (connection) => connection.user },
    { ...vhostColumn(), hidden: false },
    { label: "Node", sort: "node", hidden: !page.items.some(isOnCluster), cell: (connection) => connection.node },
    { label: "Protocol", sort: "protocol", cell: protocolOf },
    { label: "Since", sort: "connected_at", cell: (connection) => time(connection.connected_at) },
    { label: "Channels", kind: "number", sort: "channels", cell: (connection) => amount(connection.channels) },
    {
      label: "Unacked",
      kind: "number",
      sort: "messages_unacknowledged",
      cell: (connection) => amount(connection.messages_unacknowledged),
    },
  ];
  const empty = emptyState("No connections", "A client shows here as soon as it connects.");
  return html`
    ${pageHeader({ title: "Connections", about: !may.monitor() && "Only those of your own user." })}
    ${listing({ noun: "connections", query, page, columns, filterBy: "client, user or address", byVhost: false, empty })}`;
}
