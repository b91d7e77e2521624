/**
 * The commands for a data folder as a whole: backup, restore, and check with its salvage.
 * Only backup talks to a running broker; the others refuse a folder that one is using.
 */
@NullMarked
package dev.waypost.cli.folder;

import org.jspecify.annotations.NullMarked;
