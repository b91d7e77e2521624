/**
 * Finds stories: by the index while they are within history, and in the queues themselves when they are older.
 * Every search is bounded in time, and says where to go on.
 */
@NullMarked
package dev.waypost.history.search;

import org.jspecify.annotations.NullMarked;
