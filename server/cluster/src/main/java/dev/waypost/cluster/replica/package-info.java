/** This node's broker as a Raft replica: following, leading, purging the log and sending snapshots. */
@NullMarked
package dev.waypost.cluster.replica;

import org.jspecify.annotations.NullMarked;
