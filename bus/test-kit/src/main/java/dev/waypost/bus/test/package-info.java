/**
 * Tests of an application that uses the bus, on a real broker whose clock the test moves.
 * Start with {@link dev.waypost.bus.test.TestBus}.
 */
@NullMarked
package dev.waypost.bus.test;

import org.jspecify.annotations.NullMarked;
