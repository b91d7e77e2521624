/**
 * Builds the bus from the {@code waypost.bus.*} properties and the application's beans.
 * What needs an optional library has a class of its own, which is loaded only with that library.
 */
@NullMarked
package dev.waypost.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
