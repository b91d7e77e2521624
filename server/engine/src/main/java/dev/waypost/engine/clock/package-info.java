/**
 * Time as the engine knows it: a number that it is handed at the start of each round.
 * Deadlines kept here are not durable; whoever sets one sets it again after a restart.
 */
@NullMarked
package dev.waypost.engine.clock;

import org.jspecify.annotations.NullMarked;
