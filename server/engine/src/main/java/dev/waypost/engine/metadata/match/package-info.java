/**
 * The exchange types: which of an exchange's bindings a message matches. Each type keeps its bindings in the shape that
 * makes its own match quick.
 */
@NullMarked
package dev.waypost.engine.metadata.match;

import org.jspecify.annotations.NullMarked;
