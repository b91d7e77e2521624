/** Keeps the cost of damage on disk to the message or the queue that it struck, and tells the operator. */
@NullMarked
package dev.waypost.engine.feature.damage;

import org.jspecify.annotations.NullMarked;
