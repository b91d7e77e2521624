/**
 * What passes between the engine and a client's connection: requests in, events out. Both are plain data, free of any
 * wire format, and both travel in batches.
 */
@NullMarked
package dev.waypost.engine.api.client;

import org.jspecify.annotations.NullMarked;
