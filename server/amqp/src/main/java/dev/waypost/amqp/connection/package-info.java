/**
 * One client's connection: its login, its channels, and the flow of bytes both ways.
 * All of it runs on the connection's network thread, unless a class says otherwise.
 */
@NullMarked
package dev.waypost.amqp.connection;

import org.jspecify.annotations.NullMarked;
