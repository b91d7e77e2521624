package dev.waypost.engine.simulation;

import dev.waypost.engine.api.message.Message;

/**
 * A message that the broker has delivered.
 *
 * @param queue the queue that it was published to, even if it has been dead-lettered since
 * @param dead it was delivered from the dead-letter queue
 */
record ObservedMessage(SimulationQueue queue, GeneratedMessage generated, boolean dead, boolean redelivered) {
    static ObservedMessage of(SimulationQueue from, Message message, boolean redelivered) {
        boolean dead = from == SimulationQueue.DEAD;
        SimulationQueue queue = dead ? SimulationQueue.valueOf(message.headers().text("x-first-death-queue")) : from;
        return new ObservedMessage(queue, GeneratedMessage.of(message), dead, redelivered);
    }
}
