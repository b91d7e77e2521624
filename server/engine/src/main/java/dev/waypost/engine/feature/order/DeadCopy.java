package dev.waypost.engine.feature.order;

/**
 * A dead letter or a quarantined message that keeps a key locked in the queue that it came from. If it has come from
 * another shard, that shard has a stand-in for it, under the same queue and the address that it was sent from.
 *
 * @param queueId the queue that it has entered
 * @param sentFromAddress its own address, unless it has come from another shard
 */
record DeadCopy(OrderKey key, long queueId, long sentFromAddress) {}
