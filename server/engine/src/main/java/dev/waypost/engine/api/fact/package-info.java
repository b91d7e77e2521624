/**
 * Facts are the outcomes of decisions, as the journal stores them. This package has the code of every kind of fact, and
 * the facts that history reads: those that move a message, and notes on who did what. Every other fact is declared
 * beside the state that it changes.
 */
@NullMarked
package dev.waypost.engine.api.fact;

import org.jspecify.annotations.NullMarked;
