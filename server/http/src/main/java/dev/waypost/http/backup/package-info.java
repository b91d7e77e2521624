/**
 * The route that streams a backup of the running broker.
 * The server paces it to the client, and cuts off one that stops reading.
 */
@NullMarked
package dev.waypost.http.backup;

import org.jspecify.annotations.NullMarked;
