/**
 * Keeps on record what history must not show of a queue, for when the queue or its policy has gone.
 */
@NullMarked
package dev.waypost.engine.privacy;

import org.jspecify.annotations.NullMarked;
