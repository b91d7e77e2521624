/**
 * Retry: a message that fails waits, comes back, and at its delivery limit is dead-lettered.
 * The count travels with the message, so it is exact across restarts.
 */
@NullMarked
package dev.waypost.engine.retry;

import org.jspecify.annotations.NullMarked;
