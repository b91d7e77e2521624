/**
 * Reads a data folder that may be damaged anywhere, without changing it, and finds every fault and all that is intact.
 * Recovery stops at the first fault; a check continues.
 */
@NullMarked
package dev.waypost.salvage.check;

import org.jspecify.annotations.NullMarked;
