/**
 * Lists the live messages without touching them. A roster is drawn up on the engine's thread, at a cost that does not
 * grow with the backlog, and read on another.
 */
@NullMarked
package dev.waypost.engine.roster;

import org.jspecify.annotations.NullMarked;
