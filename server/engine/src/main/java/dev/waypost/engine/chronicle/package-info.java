/**
 * What the journal records for history's sake alone: who published, what reached no queue, what is a copy of what.
 * Replay passes over it.
 */
@NullMarked
package dev.waypost.engine.chronicle;

import org.jspecify.annotations.NullMarked;
