/**
 * What a queue's arguments say about retries and rates, as plain values.
 * They are checked when a queue is declared; the rules that act on them have packages of their own.
 */
@NullMarked
package dev.waypost.engine.setting;

import org.jspecify.annotations.NullMarked;
