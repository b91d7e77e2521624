import { api } from "../app/api.js";
import { html } from "../lit.js";
import { amount, badge, code, NONE, notice, pageHeader, when } from "../ui/layout.js";
import { table } from "../ui/table.js";
import { leaderlessView } from "./leaderless.js";
import { quorumInWords, spareNodes } from "./quorum.js";

const TONES = { leader: "good", follower: "info", joining: "later", unreachable: "bad" };

const COLUMNS = [
  { label: "Node", kind: "name", cell: (node) => html`<bdi>${node.name}</bdi>` },
  { label: "Role", cell: (node) => badge(node.role, TONES[node.role]) },
  { label: "Address", hint: "Where the leader reaches it", cell: (node) => (node.address ? code(node.address) : NONE) },
  {
    label: "Lag",
    kind: "number",
    hint: "Entries of the replicated log that it lacks",
    cell: (node) => amount(node.lag, node.role === "unreachable" ? "warn" : ""),
  },
];

export function clusterPage() {
  return { title: "Cluster", live: true, load: () => api.get("cluster"), view, leaderless: leaderlessView };
}

function view({ nodes }, { outdated }) {
  return html`
    ${pageHeader({
      title: "Cluster",
      about: "Every node holds everything. A message is confirmed once most of them have it on disk.",
    })}
    ${when(!outdated, quorumNotice(nodes))}
    <div class="card">${table({ columns: COLUMNS, rows: nodes, key: (node) => node.name })}</div>`;
}

function quorumNotice(nodes) {
  if (nodes.length === 1) return notice("info", "This broker is one node, so its disk holds the only copy.");
  const isWhole = nodes.every((node) => node.role !== "unreachable");
  return notice(spareNodes(nodes) < 1 ? "bad" : isWhole ? "good" : "warn", quorumInWords(nodes));
}
