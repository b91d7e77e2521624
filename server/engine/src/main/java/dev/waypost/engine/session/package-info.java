/**
 * What the engine keeps about connected clients: channels, consumers, and unacked deliveries. None of it is durable,
 * and all of it belongs to the engine's thread.
 */
@NullMarked
package dev.waypost.engine.session;

import org.jspecify.annotations.NullMarked;
