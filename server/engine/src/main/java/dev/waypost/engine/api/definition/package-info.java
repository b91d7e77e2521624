/** What clients and operators define, as immutable values: queues, exchanges, bindings, policies and webhooks. */
@NullMarked
package dev.waypost.engine.api.definition;

import org.jspecify.annotations.NullMarked;
