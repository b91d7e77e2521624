/**
 * The regular expressions with which permissions and policies select names. They run on the engine's thread, so the
 * time for a match is bounded.
 */
@NullMarked
package dev.waypost.engine.pattern;

import org.jspecify.annotations.NullMarked;
