/**
 * A client's publish: what is checked, where the message goes, and what the client hears back. Start at
 * {@link dev.waypost.engine.publish.PublishAndAckRequests}, which every publish and ack passes. In a transaction, a
 * message is stored at once and enters its queues at the commit. A publish to the control exchange is a command, such
 * as a retry.
 */
@NullMarked
package dev.waypost.engine.publish;

import org.jspecify.annotations.NullMarked;
