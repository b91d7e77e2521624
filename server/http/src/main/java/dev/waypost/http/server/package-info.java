/**
 * The HTTP server: it authorizes a request, reads its body within limits, runs its route and writes the reply. Sockets
 * belong to one event loop, and handlers run on workers, so neither can hold up the other or the engine.
 */
@NullMarked
package dev.waypost.http.server;

import org.jspecify.annotations.NullMarked;
