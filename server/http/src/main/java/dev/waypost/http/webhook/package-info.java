/**
 * Webhooks: the broker consumes a queue itself, and posts each message to a URL that the configuration allows. The
 * engine stores the definitions; the consumers here are rebuilt from them.
 */
@NullMarked
package dev.waypost.http.webhook;

import org.jspecify.annotations.NullMarked;
