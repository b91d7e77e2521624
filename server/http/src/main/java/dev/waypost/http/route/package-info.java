/**
 * What a route is: who may call it, what it takes, its handler, its replies and errors, and its OpenAPI reference.
 * Nothing here knows the HTTP server, so a handler is a plain function from a call to a reply.
 */
@NullMarked
package dev.waypost.http.route;

import org.jspecify.annotations.NullMarked;
