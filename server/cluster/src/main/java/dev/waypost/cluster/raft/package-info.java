/** SOFAJRaft, fitted to the journal and to the cluster's own connections. */
@NullMarked
package dev.waypost.cluster.raft;

import org.jspecify.annotations.NullMarked;
