/**
 * Millions of message ids in little memory, for de-duplication and for cancelling delayed messages.
 * An id is known by 86 bits of its SHA-256: among ten million, a look-up errs once in 10^18 times.
 */
@NullMarked
package dev.waypost.engine.id;

import org.jspecify.annotations.NullMarked;
