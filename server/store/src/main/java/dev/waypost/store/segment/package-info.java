/**
 * The journal's files. A segment holds batches until compaction <em>packs</em> it, which keeps only its live blobs. A
 * blob has the same address in either form.
 */
@NullMarked
package dev.waypost.store.segment;

import org.jspecify.annotations.NullMarked;
