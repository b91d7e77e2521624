package dev.waypost.engine.simulation;

/** What the model knows of one message in one queue, and of the dead letter that it may become. */
final class Copy {
    final QueueKind queue;
    final Letter letter;

    /** Rises in the order in which copies enter queues; 0 while an open transaction holds this one. */
    long sequence;

    /** Its publish was confirmed or committed, or it was found after a restart. */
    boolean promised;

    /** A request whose outcome is unknown may have removed it. */
    boolean mayBeGone;

    boolean mayBeDead;

    /** The batch of outputs with which it left its own queue, by a purge, a deletion or dead-lettering. */
    long leftQueueInRelease = Long.MAX_VALUE;

    /** It has left the broker for good. */
    boolean gone;

    boolean out;

    boolean delivered;
    boolean deliveredDead;

    Copy(QueueKind queue, Letter letter) {
        this.queue = queue;
        this.letter = letter;
        this.mayBeDead = queue.hasDeadLetters() && (queue.killsUnasked() || letter.expires());
    }

    int lane() {
        return queue == QueueKind.RANKED ? Math.min(letter.priority(), QueueKind.MAX_PRIORITY) : 0;
    }

    boolean mayExpireUnseen() {
        return letter.expires() && !queue.hasDeadLetters();
    }

    /** Whether nothing but a fault can explain its absence, if it ever entered its queue. */
    boolean cannotVanish() {
        return !gone && !mayBeGone && !mayExpireUnseen() && leftQueueInRelease == Long.MAX_VALUE;
    }

    boolean isOwed() {
        return promised && (cannotVanish() || (deliveredDead && !gone && !mayBeGone));
    }

    @Override
    public String toString() {
        return "message " + letter.id() + " of " + queue;
    }
}
