/**
 * Retry: a message whose delivery fails waits, is delivered again, and at its delivery limit is dead-lettered. The
 * failure count is stored with the queued message, so it is exact across restarts.
 */
@NullMarked
package dev.waypost.engine.feature.retry;

import org.jspecify.annotations.NullMarked;
