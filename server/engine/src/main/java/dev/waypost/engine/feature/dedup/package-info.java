/**
 * De-duplication: a queue with a window takes each id once within that window. Only a client's publish is checked, and
 * an id counts from the moment when its message is queued.
 */
@NullMarked
package dev.waypost.engine.feature.dedup;

import org.jspecify.annotations.NullMarked;
