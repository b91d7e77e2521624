/**
 * Deals with what comes from outside: it checks arguments, matches topic patterns, and makes foreign text and errors
 * safe for logs and keys. It depends on nothing else in the bus.
 */
@NullMarked
package dev.waypost.bus.internal.input;

import org.jspecify.annotations.NullMarked;
