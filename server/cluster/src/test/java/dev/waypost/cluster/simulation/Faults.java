package dev.waypost.cluster.simulation;

import java.util.List;

/** Injects random faults into the nodes. */
final class Faults {
    private final World world;
    private final List<Node> nodes;

    private Loan loan;

    Faults(World world, List<Node> nodes) {
        this.world = world;
        this.nodes = nodes;
    }

    void strikeLeader(Node leader) {
        switch (world.random.nextInt(10)) {
            case 0, 1, 2 -> leader.reign().depose();
            case 3, 4, 5 -> leader.reign().refuseOne();
            case 6, 7 -> leader.folder().disk.failAfter(world.random.nextInt(4));
            case 8 -> leader.fail(world.oneIn(2));
            default -> {
                nodes.forEach(node -> node.fail(true));
                world.count("power cut of all");
            }
        }
    }

    /** The leader's clients must notice none of it. */
    void troubleFollower(Node leader) {
        Node node = world.pick(nodes);
        if (node.reign() != null) {
            return;
        }
        switch (world.random.nextInt(8)) {
            case 0, 1 -> node.setCutOff(world.oneIn(3));
            case 2 -> node.fail(!world.oneIn(3));
            case 3 -> node.folder().disk.failAfter(world.random.nextInt(20));
            default -> lend(leader, node);
        }
    }

    private void lend(Node leader, Node borrower) {
        if (loan == null || loan.isCalledOff()) {
            loan = world.oneIn(2) ? new Loan(world, leader) : null;
        } else if (loan.isReady()) {
            loan.handTo(borrower);
            loan = null;
        }
    }
}
