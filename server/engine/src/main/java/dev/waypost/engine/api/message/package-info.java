/**
 * A message: where it was published to, its properties and its body. It is one array of bytes from the socket to the
 * journal and back. AMQP's field tables, which hold headers and arguments, also stay as the bytes that arrived, so
 * every type passes through unchanged.
 */
@NullMarked
package dev.waypost.engine.api.message;

import org.jspecify.annotations.NullMarked;
