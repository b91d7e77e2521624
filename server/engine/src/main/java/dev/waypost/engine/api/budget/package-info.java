/** Limits that all clients share, and that no one of them can use up. */
@NullMarked
package dev.waypost.engine.api.budget;

import org.jspecify.annotations.NullMarked;
