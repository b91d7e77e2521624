package dev.waypost.engine.simulation;

/** What the model knows of one message in one queue, and of the dead letter that it may become. */
final class ModelCopy {
    final SimulationQueue queue;
    final GeneratedMessage generated;

    /** Rises in the order in which copies enter queues; 0 while an open transaction holds this one. */
    long sequence;

    /** Its publish was confirmed or committed, or it was found after a restart. */
    boolean confirmed;

    /** A request whose outcome is unknown may have removed it. */
    boolean mayBeGone;

    boolean mayBeDead;

    /** The batch of outputs with which it left its own queue, by a purge, a deletion or dead-lettering. */
    long leftQueueInOutputBatch = Long.MAX_VALUE;

    /** It has left the broker for good. */
    boolean gone;

    boolean unacked;

    boolean delivered;
    boolean deliveredDead;

    ModelCopy(SimulationQueue queue, GeneratedMessage generated) {
        this.queue = queue;
        this.generated = generated;
        this.mayBeDead = queue.hasDeadLetters() && (queue.deadLettersByLimit() || generated.expires());
    }

    int level() {
        return queue == SimulationQueue.RANKED ? Math.min(generated.priority(), SimulationQueue.MAX_PRIORITY) : 0;
    }

    boolean mayExpireUnseen() {
        return generated.expires() && !queue.hasDeadLetters();
    }

    /** Whether nothing but a fault can explain its absence, if it ever entered its queue. */
    boolean cannotVanish() {
        return !gone && !mayBeGone && !mayExpireUnseen() && leftQueueInOutputBatch == Long.MAX_VALUE;
    }

    boolean mustExist() {
        return confirmed && (cannotVanish() || (deliveredDead && !gone && !mayBeGone));
    }

    @Override
    public String toString() {
        return "message " + generated.id() + " of " + queue;
    }
}
