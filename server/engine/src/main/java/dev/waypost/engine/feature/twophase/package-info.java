/**
 * Two-phase publish: messages are stored under a transaction id, and routed only once a client commits that id.
 * While a transaction is open, the broker sends checks that ask for a decision. Decisions are remembered for a day.
 */
@NullMarked
package dev.waypost.engine.feature.twophase;

import org.jspecify.annotations.NullMarked;
