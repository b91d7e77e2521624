/**
 * Gets committed rows to the broker: straight after the commit, or else through the relay.
 * A row is deleted only once it is confirmed and routed, and a key's next row goes only after that confirmation.
 */
@NullMarked
package dev.waypost.bus.internal.store.outbox;

import org.jspecify.annotations.NullMarked;
