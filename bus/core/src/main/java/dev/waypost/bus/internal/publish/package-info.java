/**
 * The way of a message from {@code publish} to the outbox, or to the broker if there is no database.
 * It also passes on the events that tell listeners what became of a message.
 */
@NullMarked
package dev.waypost.bus.internal.publish;

import org.jspecify.annotations.NullMarked;
