import { api } from "../app/api.js";
import { html } from "../lit.js";
import { bytes, rate } from "../ui/format.js";
import { amount, badge, card, code, NONE, notice, pageHeader, when } from "../ui/layout.js";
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
  { label: "Free disk", kind: "number", cell: (node) => usage(node.disk_free, node.disk_free_alarm) },
  {
    label: "State",
    kind: "number",
    hint: "Its memory for topology, keys and ids",
    cell: (node) => usage(node.state_memory_used, node.mem_alarm),
  },
  {
    label: "Max level",
    kind: "number",
    hint: "The highest feature level that its version follows",
    cell: (node) => node.max_feature_level ?? NONE,
  },
];

const SHARD_COLUMNS = [
  { label: "Shard", kind: "name", cell: (shard) => shard.id },
  { label: "Leader", cell: (shard) => html`<bdi>${shard.leader}</bdi>` },
  { label: "Queues", kind: "number", cell: (shard) => amount(shard.queues) },
  { label: "Messages", kind: "number", cell: (shard) => amount(shard.messages) },
  { label: "In", kind: "number", hint: "Messages that enter its queues", cell: (shard) => rate(shard.publish_rate) },
  { label: "Journal", kind: "number", hint: "Its messages and history on disk", cell: (shard) => bytes(shard.journal_bytes) },
];

const MOVE_COLUMNS = [
  { label: "Queue", kind: "name", cell: (move) => html`<bdi>${move.name}</bdi>` },
  { label: "Virtual host", cell: (move) => html`<bdi>${move.vhost}</bdi>` },
  { label: "Shard", cell: (move) => `${move.from} → ${move.to}` },
  { label: "Phase", cell: (move) => badge(move.phase, move.phase === "settling" ? "good" : "later") },
  { label: "Copied", kind: "number", cell: (move) => (move.copied === null ? NONE : amount(move.copied)) },
  { label: "Messages", kind: "number", cell: (move) => amount(move.messages) },
];

function usage(size, isLow) {
  if (size === undefined) return NONE;
  return isLow ? badge(bytes(size), "bad") : bytes(size);
}

export function clusterPage() {
  return { title: "Cluster", live: true, load: () => api.get("cluster"), view, leaderless: leaderlessView };
}

function view({ nodes, shards, moves, feature_level }, { outdated }) {
  return html`
    ${pageHeader({
      title: "Cluster",
      badges: badge(`Feature level ${feature_level}`),
      about: "Every node holds everything. A message is confirmed once most of them have it on disk.",
    })}
    ${when(!outdated, quorumNotice(nodes))}
    ${when(!outdated, nodes.filter((node) => node.disk_free_alarm || node.mem_alarm).map(blockedNotice))}
    <div class="card">${table({ columns: COLUMNS, rows: nodes, key: (node) => node.name })}</div>
    ${when(shards.length > 1, shardsCard(shards))}
    ${when(moves.length > 0, movesCard(moves))}`;
}

function shardsCard(shards) {
  const about = "Each queue lives on one shard, which has a thread and a journal of its own.";
  return card({ title: "Shards", about }, table({ columns: SHARD_COLUMNS, rows: shards, key: (shard) => shard.id }));
}

function movesCard(moves) {
  const about = "A queue serves its clients while it moves. It is settling until they have acked what its former shard gave them.";
  const key = (move) => JSON.stringify([move.vhost, move.name]);
  return card({ title: "Moves", about }, table({ columns: MOVE_COLUMNS, rows: moves, key }));
}

function blockedNotice({ name, disk_free_alarm }) {
  return notice("bad", html`Publishers are blocked: <bdi>${name}</bdi> is low on ${disk_free_alarm ? "disk" : "memory"}.`);
}

function quorumNotice(nodes) {
  if (nodes.length === 1) return notice("info", "This broker is one node, so its disk holds the only copy.");
  const isWhole = nodes.every((node) => node.role !== "unreachable");
  return notice(spareNodes(nodes) < 1 ? "bad" : isWhole ? "good" : "warn", quorumInWords(nodes));
}
