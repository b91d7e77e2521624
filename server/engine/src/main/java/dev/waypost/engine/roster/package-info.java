/**
 * Lists the live messages without delivering them. A listing is made on the engine's thread, at a cost that does
 * not grow with the backlog, and is read on another thread.
 */
@NullMarked
package dev.waypost.engine.roster;

import org.jspecify.annotations.NullMarked;
