@NullMarked
package dev.waypost.bus.internal.store.inbox;

import org.jspecify.annotations.NullMarked;
