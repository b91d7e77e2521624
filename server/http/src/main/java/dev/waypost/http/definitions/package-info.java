/**
 * Export and import of users, permissions, policies and topology, in RabbitMQ's file format.
 * A file is checked against the broker as a whole before anything in it is applied.
 */
@NullMarked
package dev.waypost.http.definitions;

import org.jspecify.annotations.NullMarked;
