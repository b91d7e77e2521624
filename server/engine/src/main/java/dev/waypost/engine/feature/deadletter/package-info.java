/**
 * Dead-lettering: a message that is rejected, expires, overflows or reaches its delivery limit is published again
 * with an {@code x-death} header. The copy enters its queues and the original is removed in one atomic step.
 */
@NullMarked
package dev.waypost.engine.feature.deadletter;

import org.jspecify.annotations.NullMarked;
