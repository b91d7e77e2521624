/**
 * A cluster of real processes that is killed, paused and partitioned while clients record what they see.
 * {@link FaultInjector} injects the faults, and {@link HistoryChecker} checks the guarantees that must hold through them.
 */
@NullMarked
package dev.waypost.bench.cluster;

import org.jspecify.annotations.NullMarked;
