/**
 * Messaging for programs that speak only HTTP: publish, pull with leases, ack and nack. Each request runs as its user
 * on an in-process connection, so the rules are AMQP's.
 */
@NullMarked
package dev.waypost.http.gateway;

import org.jspecify.annotations.NullMarked;
