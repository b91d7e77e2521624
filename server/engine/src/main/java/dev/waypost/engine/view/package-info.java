/**
 * Pictures of the engine's state for operators. They are taken on the engine's thread, and never change afterwards.
 * Taking one changes no queue.
 */
@NullMarked
package dev.waypost.engine.view;

import org.jspecify.annotations.NullMarked;
