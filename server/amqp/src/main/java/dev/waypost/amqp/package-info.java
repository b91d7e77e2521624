/**
 * The AMQP 0-9-1 listener: it accepts connections and spreads them over the network threads.
 * Internal: not part of the public API.
 */
@NullMarked
package dev.waypost.amqp;

import org.jspecify.annotations.NullMarked;
