/**
 * The regular expressions with which permissions and policies pick names.
 * They run on the engine's thread, so the work of a match is bounded.
 */
@NullMarked
package dev.waypost.engine.pattern;

import org.jspecify.annotations.NullMarked;
