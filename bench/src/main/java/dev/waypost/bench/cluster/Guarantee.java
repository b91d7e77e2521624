package dev.waypost.bench.cluster;

/** What the cluster guarantees under faults. Each constant has the words for its violation. */
public enum Guarantee {
    // To every client.
    NONE_LOST("confirmed but never consumed"),
    NONE_INVENTED("never sent, or altered"),
    NONE_REPEATED("queued twice in spite of de-duplication"),
    KEY_ORDER("delivered before its key's previous message was acked"),
    NO_GOING_BACK("delivered with an ack or a failure forgotten"),
    NO_DELAY_EARLY("delivered before it was due"),
    NO_RETRY_EARLY("retried too soon"),
    MINORITY_SILENT("confirmed or delivered by a minority"),
    BAD_DISK_REPLACED("still led by a node whose disk hangs or crawls"),
    CLUSTER_RECOVERS("the cluster did not recover"),

    // To the clients of a node that the fault spares.
    CONNECTION_KEPT("a connection was closed"),
    CHANNELS_KEPT("a channel was closed"),
    CONSUMERS_KEPT("a consumer was cancelled"),
    DURABLE_QUEUE_FLOWS("traffic through a durable queue stopped"),
    EXCLUSIVE_QUEUE_KEPT("an exclusive queue was lost"),
    AUTO_DELETE_QUEUE_KEPT("an auto-delete queue was lost"),
    DIRECT_REPLIES_KEPT("direct replies stopped"),
    UNACKED_KEPT("an unacked delivery, or its ack, was forgotten"),
    TRANSACTION_KEPT("a transaction was lost, or took effect before its commit"),
    LARGE_BODY_KEPT("a large body on its way was lost"),
    CONFIRMED_ONCE_IN_ORDER("nacked, or confirmed twice or out of order"),
    ARRIVES_ONCE_IN_ORDER("a publish was skipped or repeated"),
    NOT_DELIVERED_TWICE("delivered twice"),

    // About the clients of a lost node.
    LOST_CLIENT_CLOSED("a lost node kept a connection open"),
    LOST_DELIVERIES_RETURN("a lost node's deliveries came back late, or not as they were"),
    RETURN_IS_NO_FAILURE("a node's loss counted as a message's failure"),
    LOST_QUEUES_DELETED("a lost client's exclusive or auto-delete queue stayed");

    public final String breach;

    Guarantee(String breach) {
        this.breach = breach;
    }
}
