/** Who is in the cluster: founding and joining it, changing its members, and watching peers. */
@NullMarked
package dev.waypost.cluster.membership;

import org.jspecify.annotations.NullMarked;
