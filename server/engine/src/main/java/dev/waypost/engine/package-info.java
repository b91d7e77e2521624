/**
 * The broker's logic, as one state machine: requests in, facts and outputs out. It has no socket, file, thread or clock
 * of its own. Internal: not part of the public API.
 */
@NullMarked
package dev.waypost.engine;

import org.jspecify.annotations.NullMarked;
