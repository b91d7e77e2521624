/**
 * Policies: settings that reach queues and exchanges by a pattern of names, and change them while they run. A queue's
 * settings are not stored, but worked out from its arguments and its policy at every start.
 */
@NullMarked
package dev.waypost.engine.feature.policy;

import org.jspecify.annotations.NullMarked;
