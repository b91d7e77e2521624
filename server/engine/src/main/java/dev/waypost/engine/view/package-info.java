/**
 * Immutable views of the engine's state for operators. They are made on the engine's thread, and making one changes
 * no queue.
 */
@NullMarked
package dev.waypost.engine.view;

import org.jspecify.annotations.NullMarked;
