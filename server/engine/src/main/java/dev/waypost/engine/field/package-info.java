/**
 * AMQP's field tables, in which headers and arguments arrive.
 * They stay as the bytes that arrived, so every type passes through unchanged.
 */
@NullMarked
package dev.waypost.engine.field;

import org.jspecify.annotations.NullMarked;
