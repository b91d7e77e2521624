/**
 * Two-phase publish: messages are stored under a transaction id, and routed only once someone commits that id.
 * While nobody decides, the broker asks; what has been decided is remembered for a while.
 */
@NullMarked
package dev.waypost.engine.twophase;

import org.jspecify.annotations.NullMarked;
