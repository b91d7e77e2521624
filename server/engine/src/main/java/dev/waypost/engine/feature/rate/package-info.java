/**
 * Rate limits on a queue's deliveries; the excess waits in the queue. A limiter is not durable, and is reset by a
 * restart or when the clock is set back.
 */
@NullMarked
package dev.waypost.engine.feature.rate;

import org.jspecify.annotations.NullMarked;
