/**
 * What the {@code x-} arguments of a queue or a consumer mean, as plain values that are checked when they are declared.
 * A new queue argument starts in {@link dev.waypost.engine.api.argument.QueueSettings}. The rules that act on the
 * values are in {@code engine.feature}.
 */
@NullMarked
package dev.waypost.engine.api.argument;

import org.jspecify.annotations.NullMarked;
