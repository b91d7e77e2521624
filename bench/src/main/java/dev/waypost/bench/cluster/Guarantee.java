package dev.waypost.bench.cluster;

/** What the cluster guarantees under every fault. Each constant has the words for its violation. */
enum Guarantee {
    NONE_LOST("confirmed but never consumed"),
    NONE_INVENTED("never sent, or altered"),
    NONE_REPEATED("queued twice in spite of de-duplication"),
    KEY_ORDER("delivered before its key's previous message was acked"),
    NO_GOING_BACK("delivered with an ack or a failure forgotten"),
    NO_DELAY_EARLY("delivered before it was due"),
    NO_RETRY_EARLY("retried too soon"),
    MINORITY_SILENT("confirmed or delivered by a minority");

    final String breach;

    Guarantee(String breach) {
        this.breach = breach;
    }
}
