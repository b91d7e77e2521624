/** Lists subscriptions and messages for {@link dev.waypost.bus.Monitor}, and retries or discards failed messages. */
@NullMarked
package dev.waypost.bus.internal.monitor;

import org.jspecify.annotations.NullMarked;
