/**
 * From an exchange into queues: following the bindings, and enqueueing a stored message. Clients' publishes, dead
 * letters and delayed messages all come this way.
 */
@NullMarked
package dev.waypost.engine.routing;

import org.jspecify.annotations.NullMarked;
