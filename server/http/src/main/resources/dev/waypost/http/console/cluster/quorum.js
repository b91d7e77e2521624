// How close a cluster is to losing its quorum.

/** How many more nodes may fail. A node that is joining has no vote yet. */
export function spareNodes(nodes) {
  const voters = nodes.filter((node) => node.role !== "joining");
  const reachable = voters.filter((node) => node.role !== "unreachable");
  return reachable.length - (Math.floor(voters.length / 2) + 1);
}

export function quorumInWords(nodes) {
  const spare = spareNodes(nodes);
  if (spare < 1) return "If one more node fails, the cluster stops.";
  return `The cluster goes on if ${spare === 1 ? "any one node fails" : `any ${spare} nodes fail`}.`;
}
