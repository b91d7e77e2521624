@NullMarked
package dev.waypost.bus.internal.request;

import org.jspecify.annotations.NullMarked;
