/**
 * Turns the engine's counters into rates, and keeps the last ten minutes for charts. It samples on a timer, so that
 * publish and deliver pay only for counting.
 */
@NullMarked
package dev.waypost.http.rates;

import org.jspecify.annotations.NullMarked;
