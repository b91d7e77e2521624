/**
 * A disk that misbehaves as real ones may, and threads that take turns by a seed.
 * The tests of other modules use them too.
 */
package dev.waypost.store.simulated;
