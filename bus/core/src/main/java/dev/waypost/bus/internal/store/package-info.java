/**
 * All that the bus keeps in a database. No SQL is written outside this package, those below it, and the dialects.
 * Start at {@code BusTransactions} and {@code Store}.
 */
@NullMarked
package dev.waypost.bus.internal.store;

import org.jspecify.annotations.NullMarked;
