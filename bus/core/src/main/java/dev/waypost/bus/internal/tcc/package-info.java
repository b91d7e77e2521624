/**
 * The initiator's side of try-confirm-cancel. A participant is {@link dev.waypost.bus.Guard}, and the tables of both
 * are in {@code store.tcc}.
 */
@NullMarked
package dev.waypost.bus.internal.tcc;

import org.jspecify.annotations.NullMarked;
