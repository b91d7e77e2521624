/**
 * One program for each delivery feature, with a twin in {@code examples/python} that prints the same lines.
 * They share no code, so that each can be copied whole.
 */
@NullMarked
package dev.waypost.examples;

import org.jspecify.annotations.NullMarked;
