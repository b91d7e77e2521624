/** A cluster of real processes, and the means to kill, freeze and partition its nodes and to stall their disks. */
@NullMarked
package dev.waypost.bench.cluster;

import org.jspecify.annotations.NullMarked;
