/**
 * A small client of the broker's HTTP API, and the options for its address and login. It turns every way in which a
 * call can fail into one line.
 */
@NullMarked
package dev.waypost.cli.api;

import org.jspecify.annotations.NullMarked;
