// The cluster as seen by a node without a leader. It needs no session, since only a leader could check one.
import { html } from "../lit.js";
import { badge, notice, pageHeader } from "../ui/layout.js";
import { table } from "../ui/table.js";

const names = new Intl.ListFormat("en");

const COLUMNS = [
  { label: "Node", kind: "name", cell: ({ name }) => html`<bdi>${name}</bdi>` },
  { label: "Seen from here", cell: ({ state, tone }) => badge(state, tone) },
];

export function leaderlessInWords({ node, unreachable }) {
  return `Node ${node} has no leader${unreachable.length ? `, and cannot reach ${names.format(unreachable)}` : ""}.`;
}

export function leaderlessView(leaderless) {
  const { node, reachable, unreachable } = leaderless;
  const rows = [
    { name: node, state: "this node", tone: "warn" },
    ...reachable.map((name) => ({ name, state: "reachable", tone: "info" })),
    ...unreachable.map((name) => ({ name, state: "unreachable", tone: "bad" })),
  ];
  const outlook =
    unreachable.length > reachable.length
      ? "That leaves it without a majority, so it serves no client until more nodes are back."
      : "It serves clients again once a leader is elected and it has caught up.";
  return html`
    ${pageHeader({ title: "Cluster", about: "This page goes on by itself when there is a leader." })}
    ${notice("bad", `${leaderlessInWords(leaderless)} ${outlook}`)}
    <div class="card">${table({ columns: COLUMNS, rows, key: ({ name }) => name })}</div>`;
}
