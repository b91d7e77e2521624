/** Calls between nodes, such as forwarded HTTP requests. All of a node's streams to another share one link. */
@NullMarked
package dev.waypost.cluster.rpc;

import org.jspecify.annotations.NullMarked;
