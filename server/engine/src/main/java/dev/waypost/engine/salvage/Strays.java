package dev.waypost.engine.salvage;

import dev.waypost.engine.field.Wire;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.staging.Staging;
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
final class Strays {
    private static final int MAX_HEADER_NESTING = 256;

    private final NavigableMap<Long, Extent> loose = new TreeMap<>();
    private final Map<Long, List<Extent>> stages = new HashMap<>();

    void add(Extent blob) {
        loose.put(blob.address(), blob);
    }

    /** A transaction's messages are stored long before the commit that places them. */
    void stage(Staging.Staged staged) {
        stages.computeIfAbsent(staged.stage(), unused -> new ArrayList<>()).add(staged.blob());
    }

    void release(Staging.Released released) {
        stages.remove(released.stage());
    }

    /** The lost facts may have committed whatever was staged at the gap. */
    void loosenStaged() {
        stages.values().forEach(blobs -> blobs.forEach(this::add));
        stages.clear();
    }

    void accountFor(long address) {
        loose.remove(address);
    }

    Collection<Extent> all() {
        return loose.values();
    }

    /** Null if the blob is something else, such as a part of a body. */
    static @Nullable Message asMessage(byte[] content) {
        try {
            ByteBuffer in = ByteBuffer.wrap(content);
            Wire.take(in, Byte.toUnsignedInt(in.get()));
            Wire.take(in, Byte.toUnsignedInt(in.get()));
            Properties.parse(Wire.take(in, in.getInt()), MAX_HEADER_NESTING);
            return Message.ofStored(content);
        } catch (RuntimeException somethingElse) {
            return null;
        }
    }
}
