/**
 * Message history: search, traces and bulk jobs, all read from the journal. Start at
 * {@link dev.waypost.history.History}. It all runs beside the engine, on threads that may block. Internal: not part of
 * the public API.
 */
@NullMarked
package dev.waypost.history;

import org.jspecify.annotations.NullMarked;
