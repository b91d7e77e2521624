/**
 * Queues as durable state: for each priority, an index of the ready messages, and the messages that are unacked,
 * requeued or parked. Which message moves where, and when, is decided in {@code delivery} and {@code feature}.
 */
@NullMarked
package dev.waypost.engine.queue;

import org.jspecify.annotations.NullMarked;
