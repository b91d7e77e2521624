/** The journal as a replicated log. It knows nothing of the Raft library, of threads or of sockets. */
@NullMarked
package dev.waypost.cluster.log;

import org.jspecify.annotations.NullMarked;
