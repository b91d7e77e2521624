/**
 * Policies: settings that reach queues and exchanges by a pattern of names, and change them while they run.
 * Only the policies are stored; what each queue gets from them is worked out again at every start.
 */
@NullMarked
package dev.waypost.engine.policy;

import org.jspecify.annotations.NullMarked;
