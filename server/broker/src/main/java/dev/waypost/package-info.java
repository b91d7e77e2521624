/**
 * The broker, to run inside an application: start with {@link dev.waypost.Waypost#builder}.
 * This package is the public API; those below it are internal.
 */
@NullMarked
package dev.waypost;

import org.jspecify.annotations.NullMarked;
