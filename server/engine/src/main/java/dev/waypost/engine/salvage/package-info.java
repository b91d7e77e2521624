/**
 * Finds every live message of a data folder that may be damaged, and can write those that are intact into a new one.
 * Facts are replayed as usual up to the first that is missing; from there on each is taken for what it says by itself.
 */
@NullMarked
package dev.waypost.engine.salvage;

import org.jspecify.annotations.NullMarked;
