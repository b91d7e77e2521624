/**
 * Millions of ids in little memory, for de-duplication, cancelled delays and two-phase decisions. An id is
 * identified by 86 bits of its SHA-256: among ten million ids, one look-up in 10^18 is wrong.
 */
@NullMarked
package dev.waypost.engine.id;

import org.jspecify.annotations.NullMarked;
