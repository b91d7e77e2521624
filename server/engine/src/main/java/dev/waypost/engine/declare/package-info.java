/**
 * The rules for declaring, binding and deleting queues and exchanges.
 * They include what deletes itself: exclusive, auto-delete and unused ones.
 */
@NullMarked
package dev.waypost.engine.declare;

import org.jspecify.annotations.NullMarked;
