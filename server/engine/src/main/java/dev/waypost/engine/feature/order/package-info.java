/**
 * Order by key: the messages of one key are delivered one at a time, in the order in which they entered the queue.
 * A message whose key is locked is parked in that key's own list, so it holds up no other key.
 */
@NullMarked
package dev.waypost.engine.feature.order;

import org.jspecify.annotations.NullMarked;
