/** Finds what needs an operator's attention, and ranks it by harm. */
@NullMarked
package dev.waypost.http.attention;

import org.jspecify.annotations.NullMarked;
