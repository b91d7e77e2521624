/** Shares the engine's time: the budget of a round, whose turn it is, and work that takes many turns. */
@NullMarked
package dev.waypost.engine.round;

import org.jspecify.annotations.NullMarked;
