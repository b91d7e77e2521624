/**
 * The bridge from HTTP to the engine: queries and requests for routes, and in-process consumers for pulls and
 * webhooks.
 */
@NullMarked
package dev.waypost.http.bridge;

import org.jspecify.annotations.NullMarked;
