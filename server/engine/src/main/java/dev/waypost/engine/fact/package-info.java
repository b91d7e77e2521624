/**
 * Facts: the outcomes of decisions, and the only way in which durable state changes.
 * Each subject's package declares its own; live traffic and replay apply the same ones.
 */
@NullMarked
package dev.waypost.engine.fact;

import org.jspecify.annotations.NullMarked;
