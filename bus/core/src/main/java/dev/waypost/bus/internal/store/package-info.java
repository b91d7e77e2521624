@NullMarked
package dev.waypost.bus.internal.store;

import org.jspecify.annotations.NullMarked;
