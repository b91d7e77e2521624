/**
 * Retry: a message that fails waits, comes back, and at its delivery limit is dead-lettered. The count of failures is
 * stored with each move of the message, so it is exact across restarts.
 */
@NullMarked
package dev.waypost.engine.feature.retry;

import org.jspecify.annotations.NullMarked;
