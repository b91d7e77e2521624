/**
 * Faults in a cluster, while clients record what they see. {@link FaultInjector} injects the faults, and
 * {@link HistoryChecker} checks the guarantees that must hold through them.
 */
@NullMarked
package dev.waypost.bench.faults;

import org.jspecify.annotations.NullMarked;
