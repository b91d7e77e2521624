/**
 * The definitions of webhooks. The engine only keeps them: whoever sends is an ordinary consumer.
 * They end with their virtual host.
 */
@NullMarked
package dev.waypost.engine.webhook;

import org.jspecify.annotations.NullMarked;
