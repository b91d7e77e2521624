/** A node of a cluster: how it joins, follows, leads and hands over. Start reading at {@link Node}. */
@NullMarked
package dev.waypost.cluster;

import org.jspecify.annotations.NullMarked;
