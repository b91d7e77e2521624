package dev.waypost.engine.simulation;

import dev.waypost.engine.message.Message;

/**
 * A message that the broker has delivered.
 *
 * @param queue the queue that it was published to, even if it has been dead-lettered since
 * @param dead it was delivered from the dead-letter queue
 */
record Sighting(QueueKind queue, Letter letter, boolean dead, boolean redelivered) {
    static Sighting of(QueueKind from, Message message, boolean redelivered) {
        boolean dead = from == QueueKind.DEAD;
        QueueKind queue = dead ? QueueKind.valueOf(message.headers().text("x-first-death-queue")) : from;
        return new Sighting(queue, Letter.of(message), dead, redelivered);
    }
}
