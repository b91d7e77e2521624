/** Connections between nodes: one port with TLS, on which each side proves that it knows the cluster's secret. */
@NullMarked
package dev.waypost.cluster.peer;

import org.jspecify.annotations.NullMarked;
