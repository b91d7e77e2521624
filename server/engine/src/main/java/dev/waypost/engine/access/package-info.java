/**
 * Who may connect, and what they may do: users, password hashes, permissions and console sessions. Users are
 * immutable, so that a password can be checked off the engine's thread.
 */
@NullMarked
package dev.waypost.engine.access;

import org.jspecify.annotations.NullMarked;
