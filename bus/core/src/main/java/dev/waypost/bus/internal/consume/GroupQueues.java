package dev.waypost.bus.internal.consume;

/** The names of a group's queue and of its dead queue, as they are on the broker. */
record GroupQueues(String group, String queue, String deadQueue) {}
