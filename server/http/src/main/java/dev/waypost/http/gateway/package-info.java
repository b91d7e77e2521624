/**
 * Messaging for programs that speak only HTTP: publish, pull with leases, ack and nack.
 * Each request acts as its user through a connection inside the broker, so the rules are AMQP's.
 */
@NullMarked
package dev.waypost.http.gateway;

import org.jspecify.annotations.NullMarked;
