/**
 * AMQP 0-9-1 as bytes: frames, and the methods in them, to and from the engine's requests and events.
 * Nothing here keeps a connection's state.
 */
@NullMarked
package dev.waypost.amqp.wire;

import org.jspecify.annotations.NullMarked;
