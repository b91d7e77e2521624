/**
 * Clients that never reconnect, and what they see when another node fails: {@link NonReconnectingClient} checks that
 * they keep everything, and {@link PauseScenario} measures how long they wait.
 */
@NullMarked
package dev.waypost.bench.survival;

import org.jspecify.annotations.NullMarked;
