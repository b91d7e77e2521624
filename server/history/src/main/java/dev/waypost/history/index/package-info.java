/**
 * The search index: for each segment, which blocks hold which terms. It is derived from the journal, so a file that is
 * missing or damaged is simply rebuilt.
 */
@NullMarked
package dev.waypost.history.index;

import org.jspecify.annotations.NullMarked;
