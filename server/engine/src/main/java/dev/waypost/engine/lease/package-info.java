/** Keeps the connections of a cluster's nodes across a change of leader, for as long as each node's lease lasts. */
@NullMarked
package dev.waypost.engine.lease;

import org.jspecify.annotations.NullMarked;
