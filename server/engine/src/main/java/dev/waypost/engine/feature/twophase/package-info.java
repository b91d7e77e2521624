/**
 * Two-phase publish: messages are stored under a transaction id, and routed only once someone commits that id. While
 * nobody decides, the broker sends checks. A decision is remembered for a while.
 */
@NullMarked
package dev.waypost.engine.feature.twophase;

import org.jspecify.annotations.NullMarked;
