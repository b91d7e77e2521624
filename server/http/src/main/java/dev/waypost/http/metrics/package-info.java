/**
 * Metrics for Prometheus, made anew for each scrape from the engine's views.
 * The main ones are repeated under RabbitMQ's names and labels.
 */
@NullMarked
package dev.waypost.http.metrics;

import org.jspecify.annotations.NullMarked;
