package dev.waypost.history.index;

import dev.waypost.store.segment.Segment;
import java.util.List;

/** The index of one segment. It does not change. */
public interface Volume {
    Segment segment();

    /** In the order of the journal. */
    List<Chapter> chaptersWith(long term);

    /** False if no fact in the segment is about the message at this address. It reads nothing. */
    boolean mayMention(long address);
}
