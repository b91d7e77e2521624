/**
 * The journal's files: whole segments, and packed ones that keep only their live blobs.
 * An address finds its blob in either kind.
 */
@NullMarked
package dev.waypost.store.segment;

import org.jspecify.annotations.NullMarked;
