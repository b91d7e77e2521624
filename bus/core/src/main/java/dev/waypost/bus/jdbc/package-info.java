/**
 * What the bus needs from a database and from whatever runs its transactions.
 * Implement these to add a database or to join a framework's transactions.
 */
@NullMarked
package dev.waypost.bus.jdbc;

import org.jspecify.annotations.NullMarked;
