/**
 * Queues as durable state. Each has a paged index of its ready messages, and tracks its in-flight messages on the heap.
 * Other packages decide which message moves where, and when.
 */
@NullMarked
package dev.waypost.engine.queue;

import org.jspecify.annotations.NullMarked;
