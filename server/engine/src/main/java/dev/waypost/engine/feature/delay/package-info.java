/**
 * Delayed messages: stored at once, held by a timer, and routed when they are due. Until then, a message can be
 * cancelled by its id.
 */
@NullMarked
package dev.waypost.engine.feature.delay;

import org.jspecify.annotations.NullMarked;
