package dev.waypost.engine.api.access;

/** What a permission can allow on a queue or an exchange. */
public enum AccessRight {
    /** Declare or delete the queue or exchange. */
    CONFIGURE,
    /** Put messages into it. */
    WRITE,
    /** Take messages from it, or look at them. */
    READ
}
