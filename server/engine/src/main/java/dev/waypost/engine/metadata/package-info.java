/**
 * The durable definitions other than queues: virtual hosts, exchanges, bindings, users, permissions, policies and
 * webhooks. This is state and its facts. The rules for changing it are in {@code declare} and {@code admin}.
 */
@NullMarked
package dev.waypost.engine.metadata;

import org.jspecify.annotations.NullMarked;
