/**
 * RabbitMQ's management API, with its paths, JSON, statuses and rules of visibility, and Waypost's additions to it.
 * Declare, bind, publish and get use a connection as the caller, so the engine checks the permissions.
 */
@NullMarked
package dev.waypost.http.management;

import org.jspecify.annotations.NullMarked;
