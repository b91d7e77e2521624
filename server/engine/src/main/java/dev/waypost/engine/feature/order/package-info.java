/**
 * Order by key: one message of a key is unacked at a time, in the order of entering the queue. A message whose key is
 * locked is parked in that key's own list, so it holds up no other key.
 */
@NullMarked
package dev.waypost.engine.feature.order;

import org.jspecify.annotations.NullMarked;
