/** Two-phase publish: preparing messages on the broker, committing or rolling them back, and answering its checks. */
@NullMarked
package dev.waypost.bus.internal.twophase;

import org.jspecify.annotations.NullMarked;
