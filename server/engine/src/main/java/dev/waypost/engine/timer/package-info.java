/**
 * Durable timers, in their millions and years ahead, for delay, retry and expiry.
 * They wait on disk in coarse buckets and move to finer ones as their time comes near.
 */
@NullMarked
package dev.waypost.engine.timer;

import org.jspecify.annotations.NullMarked;
