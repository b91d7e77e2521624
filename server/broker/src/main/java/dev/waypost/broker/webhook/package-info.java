/** Webhook URLs and their allow-list. A URL that two parsers could read differently is refused, not interpreted. */
@NullMarked
package dev.waypost.broker.webhook;

import org.jspecify.annotations.NullMarked;
