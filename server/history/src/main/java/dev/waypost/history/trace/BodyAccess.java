package dev.waypost.history.trace;

import dev.waypost.engine.api.refusal.ReplyCode;

/** Whether a user may read a message's body. If the message's queues differ, the earliest constant here applies. */
public enum BodyAccess {
    ALLOWED(""),
    NEEDS_TAG(
            "the message is in no queue that the user may read, so its body needs the tag '" + HistoryReader.TAG + "'"),
    NOT_KEPT("the message has left its queue, whose x-history shows no bodies"),
    EXCLUSIVE("the body of a message in an exclusive queue is for the queue's owner alone");

    private final String reason;

    BodyAccess(String reason) {
        this.reason = reason;
    }

    /** Why the body is withheld; empty if it is not. */
    public String reason() {
        return reason;
    }

    public void require() {
        if (this != ALLOWED) {
            throw ReplyCode.ACCESS_REFUSED.because(reason);
        }
    }
}
