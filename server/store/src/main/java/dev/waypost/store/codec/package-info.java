/**
 * The bytes of facts and checkpoints.
 * Numbers are variable-length, and text and byte strings carry their length.
 */
@NullMarked
package dev.waypost.store.codec;

import org.jspecify.annotations.NullMarked;
