/**
 * Dead letters: a message that dies in a queue is published again, with a record of its deaths. The copy enters its
 * queues and the original leaves in one atomic step. An operator can redrive it.
 */
@NullMarked
package dev.waypost.engine.feature.deadletter;

import org.jspecify.annotations.NullMarked;
