/** What a node does once at its start, so that a later promotion need not: applying its settings, and warming up. */
@NullMarked
package dev.waypost.cluster.startup;

import org.jspecify.annotations.NullMarked;
