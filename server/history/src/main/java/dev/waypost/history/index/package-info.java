/**
 * The search index: for each segment, which stretches hold which terms.
 * It is derived from the journal, so a file that is missing or damaged is simply made again.
 */
@NullMarked
package dev.waypost.history.index;

import org.jspecify.annotations.NullMarked;
