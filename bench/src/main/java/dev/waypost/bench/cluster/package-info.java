/**
 * A cluster of real processes that is killed, paused and partitioned while clients record what they see.
 * {@link Saboteur} injects the faults, and {@link Checker} checks the guarantees that must hold through them.
 */
@NullMarked
package dev.waypost.bench.cluster;

import org.jspecify.annotations.NullMarked;
