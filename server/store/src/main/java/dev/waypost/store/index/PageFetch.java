package dev.waypost.store.index;

import dev.waypost.store.segment.ReplicaReader;
import dev.waypost.store.segment.Replicas;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewrites the damaged elements of a checkpoint's indexes from other replicas. Their pages lie in other slots, but
 * their indexes have the same ids and offsets.
 */
public final class PageFetch {
    private static final Logger LOG = LoggerFactory.getLogger(PageFetch.class);

    private final PageFiles pages;
    private final Replicas replicas;
    private final long checkpointAddress;
    private final List<PageRange<?>> undecided = new ArrayList<>();
    private long repairedCount;
    private boolean hasLost;

    public PageFetch(PageFiles pages, Replicas replicas, long checkpointAddress) {
        this.pages = pages;
        this.replicas = replicas;
        this.checkpointAddress = checkpointAddress;
    }

    /** Reads an index, and repairs what it can. */
    public void repair(IndexState index, ElementLayout<?> layout) {
        PageRange.allOf(index, ElementLayout.raw(layout.sizeBytes())).forEach(this::repair);
    }

    /** Returns whether every page is intact now. */
    public boolean finish() {
        if (repairedCount > 0) {
            pages.sync();
            LOG.info("repaired {} index entries from other replicas", repairedCount);
        }
        pages.setAwaitingReplicas(undecided);
        boolean isIntact = undecided.isEmpty() && !hasLost;
        if (isIntact) {
            pages.allRepaired();
        }
        return isIntact;
    }

    private void repair(PageRange<ByteBuffer> range) {
        List<@Nullable ByteBuffer> elements = pages.readIntact(range);
        if (!elements.contains(null)) {
            return;
        }
        long repairedBefore = repairedCount;
        switch (replicas.tryEach(replica -> fillFrom(replica, range, elements))) {
            case FOUND -> {}
            case LOST -> hasLost = true;
            case UNKNOWN -> undecided.add(range);
        }
        if (repairedCount > repairedBefore) {
            writeIntact(range, elements);
        }
    }

    private void writeIntact(PageRange<ByteBuffer> range, List<@Nullable ByteBuffer> elements) {
        List<ByteBuffer> run = new ArrayList<>();
        for (int i = 0; i <= range.count(); i++) {
            ByteBuffer element = i < range.count() ? elements.get(i) : null;
            if (element != null) {
                run.add(element);
            } else if (!run.isEmpty()) {
                pages.write(range.part(i - run.size(), run.size()), run);
                run.clear();
            }
        }
    }

    private boolean fillFrom(ReplicaReader replica, PageRange<ByteBuffer> range, List<@Nullable ByteBuffer> elements)
            throws IOException {
        Map<Long, byte[]> answer =
                replica.elements(range.indexId(), range.firstOffset(), range.count(), checkpointAddress);
        boolean holdsAll = true;
        for (int i = 0; i < range.count(); i++) {
            byte[] stored = answer.get(range.firstOffset() + i);
            if (elements.get(i) != null) {
                continue;
            }
            holdsAll &= stored != null;
            if (stored != null
                    && stored.length == range.stride()
                    && PageFiles.isIntact(ByteBuffer.wrap(stored), range.part(i, 1), 0)) {
                elements.set(i, ByteBuffer.wrap(stored, 0, range.layout().sizeBytes()));
                repairedCount++;
            }
        }
        if (!holdsAll) {
            // Such an element is not lost: its message may have moved elsewhere, as a later checkpoint will show.
            throw new IOException("the elements have left its index");
        }
        return !elements.contains(null);
    }
}
