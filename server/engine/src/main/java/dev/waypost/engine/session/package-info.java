/**
 * Connected clients: channels, consumers, unacked deliveries and direct replies, and the queues whose lives depend on a
 * client. None of it is durable.
 */
@NullMarked
package dev.waypost.engine.session;

import org.jspecify.annotations.NullMarked;
