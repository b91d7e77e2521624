/**
 * Bulk actions: resend, redrive, discard, cancel and release. A job finds its messages beside the engine, and has the
 * engine act on a few at a time. It is not durable, but each of its steps is atomic.
 */
@NullMarked
package dev.waypost.history.job;

import org.jspecify.annotations.NullMarked;
