/**
 * Turns the engine's counters into rates, and keeps the last ten minutes for charts.
 * It samples on a timer, so that counting is all that the way of a message pays for.
 */
@NullMarked
package dev.waypost.http.rates;

import org.jspecify.annotations.NullMarked;
