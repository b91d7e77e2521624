/**
 * Where routes put their questions to the broker.
 * Answers are handed to the workers, so that sorting and rendering never hold up the broker's own threads.
 */
@NullMarked
package dev.waypost.http.desk;

import org.jspecify.annotations.NullMarked;
