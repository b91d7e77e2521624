/**
 * Webhooks: the broker consumes a queue itself, and posts each message to a URL that the configuration allows.
 * The definitions are the engine's; what runs here is rebuilt from them.
 */
@NullMarked
package dev.waypost.http.webhook;

import org.jspecify.annotations.NullMarked;
