/**
 * A queue's arguments for retries, rate limits and consumer timeouts, parsed into plain values. They are checked
 * when a queue is declared; the code that acts on them is in each feature's package.
 */
@NullMarked
package dev.waypost.engine.api.argument;

import org.jspecify.annotations.NullMarked;
