/** The byte proxy: every node's client ports, and the pipes from them to the leader's broker. */
@NullMarked
package dev.waypost.cluster.proxy;

import org.jspecify.annotations.NullMarked;
