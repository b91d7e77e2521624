/**
 * Time as the engine knows it: a number that it is handed at the start of each round. Deadlines kept here are not
 * durable; their owners set them again after a restart.
 */
@NullMarked
package dev.waypost.engine.clock;

import org.jspecify.annotations.NullMarked;
