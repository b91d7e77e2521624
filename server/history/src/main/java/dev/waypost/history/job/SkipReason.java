package dev.waypost.history.job;

import java.util.Locale;

/** Why a job skips a message. */
enum SkipReason {
    /** It has moved on, or left history, since it was found. */
    GONE,
    UNCOMMITTED,
    BODY_WITHHELD,
    DELAYED,
    CANCELLED,
    DUPLICATE,
    NOT_DELAYED,
    /** The queue that it was dead-lettered from has been deleted. */
    QUEUE_DELETED;

    /** The name that is stored and shown. */
    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
