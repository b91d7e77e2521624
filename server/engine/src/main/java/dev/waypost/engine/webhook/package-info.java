/**
 * The definitions of webhooks, which are deleted with their virtual host. The engine only stores them: the sender
 * is an ordinary consumer.
 */
@NullMarked
package dev.waypost.engine.webhook;

import org.jspecify.annotations.NullMarked;
