package dev.waypost.history.job;

import java.util.Locale;

/** Why a message is left alone. */
enum Skip {
    /** It has moved on, or left history, since it was found. */
    GONE,
    UNCOMMITTED,
    BODY_WITHHELD,
    DELAYED,
    CANCELLED,
    DUPLICATE,
    NOT_DELAYED,
    /** The queue that it died in. */
    QUEUE_DELETED;

    /** As it is stored and shown. */
    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
