/** What a broker knows of the cluster that it leads. The cluster itself is an artifact of its own. */
@NullMarked
package dev.waypost.broker.cluster;

import org.jspecify.annotations.NullMarked;
