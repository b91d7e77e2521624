@NullMarked
package dev.waypost.bus.internal.consume;

import org.jspecify.annotations.NullMarked;
