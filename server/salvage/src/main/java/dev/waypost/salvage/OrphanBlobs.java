package dev.waypost.salvage;

import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.storage.StagingArea;
import dev.waypost.store.segment.Extent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Intact blobs that no surviving fact refers to. Some may be confirmed messages whose facts are lost. */
final class OrphanBlobs {
    private static final int MAX_HEADER_NESTING = 256;

    private final NavigableMap<Long, Extent> byAddress = new TreeMap<>();
    private final Map<Long, List<Extent>> stages = new HashMap<>();

    void add(Extent blob) {
        byAddress.put(blob.address(), blob);
    }

    /** A transaction's messages are stored long before the commit that places them. */
    void stage(StagingArea.Staged staged) {
        stages.computeIfAbsent(staged.stage(), unused -> new ArrayList<>()).add(staged.blob());
    }

    void release(StagingArea.Unstaged released) {
        stages.remove(released.stage());
    }

    /** The lost facts may have committed whatever was staged at the gap. */
    void addAllStaged() {
        stages.values().forEach(blobs -> blobs.forEach(this::add));
        stages.clear();
    }

    void remove(long address) {
        byAddress.remove(address);
    }

    Collection<Extent> all() {
        return byAddress.values();
    }

    /** Null if the blob is something else, such as a part of a body. */
    static @Nullable Message asMessage(byte[] content) {
        try {
            ByteBuffer in = ByteBuffer.wrap(content);
            WireStrings.take(in, Byte.toUnsignedInt(in.get()));
            WireStrings.take(in, Byte.toUnsignedInt(in.get()));
            MessageProperties.parse(WireStrings.take(in, in.getInt()), MAX_HEADER_NESTING);
            return Message.ofStored(content);
        } catch (RuntimeException somethingElse) {
            return null;
        }
    }
}
