/**
 * Moves a live queue to another shard. The source copies the ready index in the background. Once the metadata places the
 * queue on the target, the source stops serving it, and hands over the rest. Every step is a fact, and all goes through
 * the outbox, so a move goes on after any fault.
 */
@NullMarked
package dev.waypost.engine.shard.move;

import org.jspecify.annotations.NullMarked;
