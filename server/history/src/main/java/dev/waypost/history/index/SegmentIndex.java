package dev.waypost.history.index;

import dev.waypost.store.segment.Segment;
import java.util.List;

/** The search index of one segment. Immutable. */
public interface SegmentIndex {
    Segment segment();

    /** The blocks that have the term, in journal order. */
    List<IndexBlock> blocksWith(long term);

    /** False if no fact in the segment is about the message at this address. It reads nothing. */
    boolean mayMention(long address);
}
