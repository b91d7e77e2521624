/**
 * Policies: settings that apply to queues and exchanges by a pattern of names, and change them while they run. The
 * resulting settings are not stored, but worked out again at every start.
 */
@NullMarked
package dev.waypost.engine.feature.policy;

import org.jspecify.annotations.NullMarked;
