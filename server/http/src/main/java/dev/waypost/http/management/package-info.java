/**
 * RabbitMQ's management API, with its paths, shapes, statuses and rules for who sees what.
 * Declaring, binding, publishing and getting go through a connection as the caller, so the engine checks permissions.
 */
@NullMarked
package dev.waypost.http.management;

import org.jspecify.annotations.NullMarked;
