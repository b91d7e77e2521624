/**
 * The engine's structures on top of the store, none of which blocks its thread: the message store, the staging area,
 * and paged lists with the timers and id tables that are built on them. What is not in memory is read ahead on another
 * thread, so a cold read stalls only one queue.
 */
@NullMarked
package dev.waypost.engine.storage;

import org.jspecify.annotations.NullMarked;
