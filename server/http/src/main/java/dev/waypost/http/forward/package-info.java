/**
 * HTTP in a cluster. The node that has a client's socket matches the route, reads the body and writes the reply. The
 * leader authorizes and handles the request in between, and another leader takes over if that one is lost.
 */
@NullMarked
package dev.waypost.http.forward;

import org.jspecify.annotations.NullMarked;
