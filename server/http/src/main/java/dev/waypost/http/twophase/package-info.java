/**
 * Two-phase publishes, for an operator: which transactions are open, and deciding one by hand.
 * A user sees those that they may decide.
 */
@NullMarked
package dev.waypost.http.twophase;

import org.jspecify.annotations.NullMarked;
