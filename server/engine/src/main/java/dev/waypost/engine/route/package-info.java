/**
 * From an exchange to the queues: following bindings, and putting a stored message in line.
 * Clients' publishes and dead letters take the same way.
 */
@NullMarked
package dev.waypost.engine.route;

import org.jspecify.annotations.NullMarked;
