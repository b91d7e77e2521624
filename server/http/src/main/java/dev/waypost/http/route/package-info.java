/**
 * What a route is: who may call it, what it takes, its handler, and its replies and errors.
 * Nothing here knows the HTTP server, so a handler is a plain function from a call to a reply.
 */
@NullMarked
package dev.waypost.http.route;

import org.jspecify.annotations.NullMarked;
