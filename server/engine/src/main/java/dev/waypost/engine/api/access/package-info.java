/**
 * Users, passwords and permissions, and the patterns with which permissions and policies pick names. Usable from any
 * thread, so that a slow password check does not hold up the engine.
 */
@NullMarked
package dev.waypost.engine.api.access;

import org.jspecify.annotations.NullMarked;
