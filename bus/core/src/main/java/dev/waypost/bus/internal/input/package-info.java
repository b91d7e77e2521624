@NullMarked
package dev.waypost.bus.internal.input;

import org.jspecify.annotations.NullMarked;
