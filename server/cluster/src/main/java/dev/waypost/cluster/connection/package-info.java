/** Lets a node's clients outlive a leader. Start at {@code ConnectionLayer}. */
@NullMarked
package dev.waypost.cluster.connection;

import org.jspecify.annotations.NullMarked;
