/**
 * AMQP transactions: publishes and acks that take effect together, or not at all. A commit is one atomic unit of
 * the journal, across any number of queues.
 */
@NullMarked
package dev.waypost.engine.transaction;

import org.jspecify.annotations.NullMarked;
