/**
 * Virtual hosts, their exchanges and the bindings between those and the queues.
 * This is state and facts; the rules for declaring them are in {@code engine.declare}.
 */
@NullMarked
package dev.waypost.engine.topology;

import org.jspecify.annotations.NullMarked;
