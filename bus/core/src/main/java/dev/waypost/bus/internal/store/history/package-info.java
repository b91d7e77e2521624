/**
 * What is remembered of finished messages: the inbox's markers, and the history that the monitor lists.
 * Both expire, and are cleaned in batches.
 */
@NullMarked
package dev.waypost.bus.internal.store.history;

import org.jspecify.annotations.NullMarked;
