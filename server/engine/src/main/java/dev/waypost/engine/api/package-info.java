/**
 * All of the engine that other modules may import. It depends on nothing else in the engine. Start at
 * {@link dev.waypost.engine.api.Engine}: a client's requests go in by {@code submit}, and an operator's by {@code ask}.
 */
@NullMarked
package dev.waypost.engine.api;

import org.jspecify.annotations.NullMarked;
