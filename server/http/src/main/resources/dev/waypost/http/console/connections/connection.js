import { api, path } from "../app/api.js";
import { go } from "../app/router.js";
import { may, session } from "../app/session.js";
import { html } from "../lit.js";
import { button } from "../ui/buttons.js";
import { confirmDialog } from "../ui/dialog.js";
import { amount, card, emptyState, pageHeader, propertyList, tableProperties, time, when } from "../ui/layout.js";
import { table } from "../ui/table.js";
import { clientName, isOnCluster, protocolOf } from "./connections.js";
import { consumersTable } from "./consumers.js";
import { holdersCard } from "./holders.js";

export function connectionPage({ names: [name] }) {
  return { title: name, missing: "This connection has closed.", live: true, load: () => load(name), view };
}

async function load(name) {
  const route = path`connections/${name}`;
  const [connection, channels] = await Promise.all([api.get(route), api.get(`${route}/channels`)]);
  const inVhost = await api.get(path`consumers/${connection.vhost}`);
  return {
    connection,
    channels,
    consumers: inVhost.filter((consumer) => consumer.channel_details.connection_name === name),
  };
}

function view({ connection, channels, consumers }) {
  const mayClose = may.administer() || connection.user === session.user.name;
  const actions = when(
    mayClose,
    button("Close…", () => close(connection), "danger"),
  );
  const { capabilities: _, ...client } = connection.client_properties ?? {};
  const details = propertyList([
    ["User", connection.user],
    ["Virtual host", connection.vhost],
    ["Node", isOnCluster(connection) ? connection.node : null],
    ["Since", time(connection.connected_at)],
    ["Protocol", protocolOf(connection)],
    ["Heartbeat", connection.timeout ? `${connection.timeout} s` : null],
  ]);
  const noConsumers = emptyState("No consumers", "This connection subscribes to no queue.");
  const header = pageHeader({
    title: connection.name,
    parent: ["Connections", "#/connections"],
    about: clientName(connection),
    actions,
  });
  return html`
    ${header}
    ${card({ title: "Consumers" }, consumersTable(consumers, { show: "queue", empty: noConsumers }))}
    ${holdersCard(channels.flatMap((channel) => channel.holder_details), "queue")}
    ${card({ title: "Channels" }, channelsTable(channels))}
    <div class="halves">
      ${card({ title: "Details" }, details)} ${card({ title: "Client" }, tableProperties(client))}
    </div>`;
}

function channelsTable(channels) {
  return table({
    columns: [
      { label: "Channel", cell: (channel) => channel.number },
      {
        label: "Mode",
        cell: (channel) => (channel.confirm ? "Confirms" : channel.transactional ? "Transactions" : "Plain"),
      },
      { label: "Consumers", kind: "number", cell: (channel) => amount(channel.consumer_count) },
      { label: "Prefetch", kind: "number", cell: (channel) => amount(channel.prefetch_count) },
      { label: "Unacked", kind: "number", cell: (channel) => amount(channel.messages_unacknowledged) },
    ],
    rows: channels,
    key: (channel) => channel.number,
    empty: emptyState("No channels", "The client has opened none."),
  });
}

function close({ name }) {
  confirmDialog({
    title: "Close this connection?",
    consequence: "Its unacked messages go back to their queues. Most clients connect again by themselves.",
    confirm: "Close connection",
    async act() {
      await api.delete(path`connections/${name}`);
      go("#/connections");
      return `Closed ${name}.`;
    },
  });
}
