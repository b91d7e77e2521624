/** Requests whose replies complete a future in the instance that sent them. */
@NullMarked
package dev.waypost.bus.internal.request;

import org.jspecify.annotations.NullMarked;
