/**
 * The threads and the life cycle that make a store, an engine and a listener into a running broker.
 * Internal: not part of the public API.
 */
@NullMarked
package dev.waypost.broker;

import org.jspecify.annotations.NullMarked;
