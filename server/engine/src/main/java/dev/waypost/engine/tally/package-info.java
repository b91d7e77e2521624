/** Counters of what has happened since the broker started, for rates and metrics. They are not durable. */
@NullMarked
package dev.waypost.engine.tally;

import org.jspecify.annotations.NullMarked;
