/**
 * De-duplication: a queue with {@code x-dedup-window} takes each message id once within that window. Only a
 * client's publish is checked, and the window starts when the message is queued.
 */
@NullMarked
package dev.waypost.engine.feature.dedup;

import org.jspecify.annotations.NullMarked;
