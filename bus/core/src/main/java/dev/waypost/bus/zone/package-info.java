/**
 * The list of broker groups that a bus works with, each a single broker or a cluster in some zone.
 * It may change while the bus runs.
 */
@NullMarked
package dev.waypost.bus.zone;

import org.jspecify.annotations.NullMarked;
