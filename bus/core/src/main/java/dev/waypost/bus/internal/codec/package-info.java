@NullMarked
package dev.waypost.bus.internal.codec;

import org.jspecify.annotations.NullMarked;
