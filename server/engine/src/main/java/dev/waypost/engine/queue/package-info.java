/**
 * Queues as durable state: for each, an index of the messages in line and a ledger of those that have left it.
 * Which message moves where, and when, is decided in other packages.
 */
@NullMarked
package dev.waypost.engine.queue;

import org.jspecify.annotations.NullMarked;
