/**
 * What the journal records only for history: who published a message, whether it reached no queue, and what it is a
 * copy of. Replay skips these notes.
 */
@NullMarked
package dev.waypost.engine.chronicle;

import org.jspecify.annotations.NullMarked;
