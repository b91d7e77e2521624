/** Records what history must not show of a queue, for when the queue or its policy has been deleted. */
@NullMarked
package dev.waypost.engine.privacy;

import org.jspecify.annotations.NullMarked;
