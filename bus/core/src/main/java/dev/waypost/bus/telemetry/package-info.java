/**
 * Traces through OpenTelemetry, and metrics through Micrometer.
 * Both libraries are optional: each is needed only by its own class.
 */
@NullMarked
package dev.waypost.bus.telemetry;

import org.jspecify.annotations.NullMarked;
