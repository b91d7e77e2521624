/**
 * The page that lists subscriptions and messages, and retries them.
 * It is rendered on the server, has no script, and lives at one path, so that one security rule covers it.
 */
@NullMarked
package dev.waypost.spring.internal.page;

import org.jspecify.annotations.NullMarked;
