/**
 * A message's trace: its states and timeline, built from the facts about it and its copies, as one user may see them.
 * For a live message that is older than history, the queues supply its state.
 */
@NullMarked
package dev.waypost.history.trace;

import org.jspecify.annotations.NullMarked;
