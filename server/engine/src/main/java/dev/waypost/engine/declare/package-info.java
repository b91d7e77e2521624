/**
 * Declaring, binding and deleting queues and exchanges, including the automatic deletion of exclusive, auto-delete
 * and unused ones.
 */
@NullMarked
package dev.waypost.engine.declare;

import org.jspecify.annotations.NullMarked;
