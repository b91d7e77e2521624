/**
 * From an exchange to the queues: following bindings, and enqueuing a stored message. Clients' publishes and dead
 * letters take the same path.
 */
@NullMarked
package dev.waypost.engine.routing;

import org.jspecify.annotations.NullMarked;
