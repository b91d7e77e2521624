package dev.waypost.engine.topology;

/**
 * How many of each the broker may have, over all virtual hosts. They are all on the heap.
 *
 * @param maxExchanges not counting those that every host has
 */
public record TopologyLimits(int maxExchanges, int maxBindings, int maxConsumers, int maxConnections) {
    public static final TopologyLimits DEFAULT = new TopologyLimits(100_000, 200_000, 200_000, 10_000);
}
