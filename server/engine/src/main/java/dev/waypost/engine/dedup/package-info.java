/**
 * De-duplication: a queue with a window takes each id once within it.
 * Only a client's publish is checked, and an id counts from the moment its message is queued.
 */
@NullMarked
package dev.waypost.engine.dedup;

import org.jspecify.annotations.NullMarked;
