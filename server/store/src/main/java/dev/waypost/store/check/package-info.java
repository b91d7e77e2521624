/**
 * Reads a data folder that may be damaged anywhere, without changing it: finds each fault, and all that is intact.
 * Recovery stops at the first fault; this goes on past them.
 */
@NullMarked
package dev.waypost.store.check;

import org.jspecify.annotations.NullMarked;
