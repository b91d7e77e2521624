/**
 * A broker for tests, on a free port and a temporary data folder.
 * Start with {@link dev.waypost.junit.WaypostExtension}.
 */
@NullMarked
package dev.waypost.junit;

import org.jspecify.annotations.NullMarked;
