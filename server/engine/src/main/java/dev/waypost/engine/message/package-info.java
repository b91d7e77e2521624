/**
 * A message: where it was published to, its properties and its body.
 * It is one array of bytes from the socket to the journal and back.
 */
@NullMarked
package dev.waypost.engine.message;

import org.jspecify.annotations.NullMarked;
