/**
 * Facts: the outcomes of decisions, and the only way in which durable state changes. Each part of the state declares
 * its own facts; live traffic and replay apply the same ones.
 */
@NullMarked
package dev.waypost.engine.fact;

import org.jspecify.annotations.NullMarked;
