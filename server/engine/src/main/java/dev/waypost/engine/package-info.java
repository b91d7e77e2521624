/**
 * The broker's rules, as one state machine: requests in, facts and outputs out. It has no socket, file, thread or clock
 * of its own. Other modules make a {@link dev.waypost.engine.StandbyEngine}, and use nothing else but
 * {@code engine.api}. None of it is part of Waypost's public API.
 *
 * <p>This package runs the rounds and puts the parts together. Each package uses only those after it in this list:
 * {@code admin}; {@code publish}; {@code delivery} and {@code declare}; {@code feature}; {@code session} and
 * {@code routing}; {@code storage}; {@code queue} and {@code metadata}; {@code runtime}; {@code api}.
 */
@NullMarked
package dev.waypost.engine;

import org.jspecify.annotations.NullMarked;
