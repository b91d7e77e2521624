/**
 * Durable timers for delay, retry and expiry, which scale to millions and to years ahead. They wait on disk in coarse
 * buckets and move to finer ones as their time comes near.
 */
@NullMarked
package dev.waypost.engine.timer;

import org.jspecify.annotations.NullMarked;
