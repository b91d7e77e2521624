/** The lists of waiting, sent, handled and failed messages that the monitor shows. */
@NullMarked
package dev.waypost.bus.internal.store.history;

import org.jspecify.annotations.NullMarked;
