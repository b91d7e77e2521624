/**
 * A small client of the broker's HTTP API, and the options that say where the broker is and who calls.
 * It turns every way in which a call can fail into one line.
 */
@NullMarked
package dev.waypost.cli.api;

import org.jspecify.annotations.NullMarked;
