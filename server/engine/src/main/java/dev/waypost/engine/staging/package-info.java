/**
 * Blobs that are live although no queue refers to them: parts of a body on its way in or out, and open transactions.
 * A restart discards them all.
 */
@NullMarked
package dev.waypost.engine.staging;

import org.jspecify.annotations.NullMarked;
