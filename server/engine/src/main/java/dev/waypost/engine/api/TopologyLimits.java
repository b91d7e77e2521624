package dev.waypost.engine.api;

/**
 * The most exchanges, bindings, consumers and connections over all virtual hosts. They are all on the heap.
 *
 * @param maxExchanges not counting the standard exchanges
 */
public record TopologyLimits(int maxExchanges, int maxBindings, int maxConsumers, int maxConnections) {
    public static final TopologyLimits DEFAULT = new TopologyLimits(100_000, 200_000, 200_000, 10_000);
}
