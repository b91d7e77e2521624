/**
 * The data folder, as the few operations that the store needs of it.
 * Tests put a disk that tears and loses writes behind the same interfaces.
 */
@NullMarked
package dev.waypost.store.disk;

import org.jspecify.annotations.NullMarked;
