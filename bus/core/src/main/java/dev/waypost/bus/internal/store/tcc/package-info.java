/**
 * The tables of try, confirm, cancel: an initiator's open branches, and what a participant knows of each.
 * Confirms and cancels are ordinary messages, and a branch is decided by a marker in the inbox.
 */
@NullMarked
package dev.waypost.bus.internal.store.tcc;

import org.jspecify.annotations.NullMarked;
