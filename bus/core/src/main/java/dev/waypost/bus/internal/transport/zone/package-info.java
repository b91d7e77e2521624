/**
 * Spreads sending and consuming over a list of broker groups that may change.
 * A message goes only where all of its subscribers' queues are, and a keyed one only to its key's group.
 */
@NullMarked
package dev.waypost.bus.internal.transport.zone;

import org.jspecify.annotations.NullMarked;
