/**
 * A backup: one ZIP file that holds a data folder as it would be after a clean stop.
 * It is written from a running store, and unpacked into an empty folder.
 */
@NullMarked
package dev.waypost.store.backup;

import org.jspecify.annotations.NullMarked;
