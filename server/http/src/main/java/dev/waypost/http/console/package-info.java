/**
 * Serves the console's files from the jar.
 * They hold no data, so they need no login; the pages get everything from the API.
 */
@NullMarked
package dev.waypost.http.console;

import org.jspecify.annotations.NullMarked;
