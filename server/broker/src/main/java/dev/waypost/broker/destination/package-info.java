/**
 * Where the broker may send requests of its own: the allow-list for webhooks.
 * A URL that two parsers could read differently is refused, not interpreted.
 */
@NullMarked
package dev.waypost.broker.destination;

import org.jspecify.annotations.NullMarked;
