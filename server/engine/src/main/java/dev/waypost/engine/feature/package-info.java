/** Alarms: conditions that the broker survives, and that an operator has to know of. */
@NullMarked
package dev.waypost.engine.feature;

import org.jspecify.annotations.NullMarked;
