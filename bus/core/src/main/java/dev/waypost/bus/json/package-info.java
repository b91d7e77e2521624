/**
 * Payloads as bytes, and JSON through Jackson 2 or 3.
 * Each version has a class of its own, so only the one in use has to be on the class path.
 */
@NullMarked
package dev.waypost.bus.json;

import org.jspecify.annotations.NullMarked;
