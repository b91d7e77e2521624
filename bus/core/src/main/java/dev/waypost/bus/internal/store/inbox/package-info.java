/**
 * The markers that make a message take effect once in each group, and the checks that use such rows to detect a
 * rollback that the application has swallowed.
 */
@NullMarked
package dev.waypost.bus.internal.store.inbox;

import org.jspecify.annotations.NullMarked;
