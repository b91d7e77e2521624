/**
 * The journal read as each message's history. {@link dev.waypost.history.History} is the way in.
 * All of it runs beside the engine, on threads that may block. Internal: not part of the public API.
 */
@NullMarked
package dev.waypost.history;

import org.jspecify.annotations.NullMarked;
