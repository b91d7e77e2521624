/** The journal as entries of a replicated log, and back. It knows nothing of Ratis or of sockets. */
@NullMarked
package dev.waypost.cluster.log;

import org.jspecify.annotations.NullMarked;
