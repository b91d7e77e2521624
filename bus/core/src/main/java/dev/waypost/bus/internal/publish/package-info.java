@NullMarked
package dev.waypost.bus.internal.publish;

import org.jspecify.annotations.NullMarked;
