/**
 * All that the bus knows of a broker: send envelopes, and consume a queue.
 * No protocol shows here.
 */
@NullMarked
package dev.waypost.bus.internal.transport;

import org.jspecify.annotations.NullMarked;
