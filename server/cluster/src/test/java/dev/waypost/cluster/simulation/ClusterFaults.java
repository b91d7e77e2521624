package dev.waypost.cluster.simulation;

import java.util.List;

/** Injects random faults into the nodes. */
final class ClusterFaults {
    private final ClusterRunContext context;
    private final List<SimulatedNode> nodes;

    private SimulatedSnapshotTransfer transfer;

    ClusterFaults(ClusterRunContext context, List<SimulatedNode> nodes) {
        this.context = context;
        this.nodes = nodes;
    }

    void injectIntoLeader(SimulatedNode leader) {
        switch (context.random.nextInt(10)) {
            case 0, 1, 2, 3, 4, 5 -> leader.term().depose();
            case 6, 7 -> leader.disk().failAfter(context.random.nextInt(4));
            case 8 -> leader.fail(context.oneIn(2));
            default -> {
                nodes.forEach(node -> node.fail(true));
                context.count("power cut of all");
            }
        }
    }

    /** The leader's clients must notice none of it. */
    void injectIntoFollower(SimulatedNode leader) {
        SimulatedNode node = context.pick(nodes);
        if (node.term() != null) {
            return;
        }
        switch (context.random.nextInt(8)) {
            case 0, 1 -> node.setCutOff(context.oneIn(3));
            case 2 -> node.fail(!context.oneIn(3));
            case 3 -> node.disk().failAfter(context.random.nextInt(20));
            default -> transferSnapshot(leader, node);
        }
    }

    private void transferSnapshot(SimulatedNode leader, SimulatedNode receiver) {
        if (transfer == null || transfer.isCancelled()) {
            transfer = context.oneIn(2) ? new SimulatedSnapshotTransfer(context, leader) : null;
        } else if (transfer.isReady()) {
            transfer.sendTo(receiver);
            transfer = null;
        }
    }
}
