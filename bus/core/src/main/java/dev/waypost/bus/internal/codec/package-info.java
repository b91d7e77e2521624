/**
 * Turns messages into envelopes and back: serializers, versions of events, CloudEvents, and the names and headers of
 * the bus or of CAP.
 */
@NullMarked
package dev.waypost.bus.internal.codec;

import org.jspecify.annotations.NullMarked;
