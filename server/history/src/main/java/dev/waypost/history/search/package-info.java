/**
 * Finds messages: through the search index while they are within history, and in the queues when they are older. Every
 * search has a time limit, and returns a cursor to continue from.
 */
@NullMarked
package dev.waypost.history.search;

import org.jspecify.annotations.NullMarked;
