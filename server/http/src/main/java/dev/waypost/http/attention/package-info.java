/** Finds the problems that need an operator's attention, and ranks them by harm. */
@NullMarked
package dev.waypost.http.attention;

import org.jspecify.annotations.NullMarked;
