/**
 * Durable first-in, first-out lists of any length, for the features that must keep millions of things.
 * They share the queue indexes' pages and memory, and a checkpoint writes only what was added.
 */
@NullMarked
package dev.waypost.engine.list;

import org.jspecify.annotations.NullMarked;
