/**
 * Who may connect: users and their password hashes.
 * Users are immutable, so that a password can be checked away from the engine's thread.
 */
@NullMarked
package dev.waypost.engine.access;

import org.jspecify.annotations.NullMarked;
