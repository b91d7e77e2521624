/**
 * The transport over AMQP 0-9-1.
 * It uses Waypost's features where the broker has them, and makes do on plain RabbitMQ.
 */
@NullMarked
package dev.waypost.bus.internal.transport.amqp;

import org.jspecify.annotations.NullMarked;
