package dev.waypost.store.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The other replicas of a store, from which it gets what is damaged in its own files. Thread-safe. */
public final class Replicas {
    /** For a single broker. */
    public static final Replicas NONE = new Replicas(List::of);

    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

    private final Supplier<List<ReplicaReader>> current;

    public enum Outcome {
        FOUND,
        /** Every replica has answered, and none has a good copy. */
        LOST,
        /** A replica that has not answered may have a good copy. */
        UNKNOWN
    }

    public Replicas(Supplier<List<ReplicaReader>> current) {
        this.current = current;
    }

    public boolean exist() {
        return !equals(NONE);
    }

    /** Tries one replica after another, until an attempt leaves nothing to ask for. */
    public Outcome tryEach(Attempt attempt) {
        Outcome outcome = Outcome.LOST;
        for (ReplicaReader replica : current.get()) {
            try {
                if (attempt.completesWith(replica)) {
                    return Outcome.FOUND;
                }
            } catch (IOException unanswered) {
                LOG.debug("cannot read from {}: {}", replica, unanswered.getMessage());
                outcome = Outcome.UNKNOWN;
            }
        }
        return outcome;
    }

    /** Those of the blobs that some replica has intact: the checksum of each, and then its content. */
    public Map<Extent, ByteBuffer> fetchBlobs(List<Extent> extents) {
        Map<Extent, ByteBuffer> found = new HashMap<>();
        Set<Extent> lacking = new LinkedHashSet<>(extents);
        if (lacking.isEmpty()) {
            return found;
        }
        tryEach(replica -> {
            List<Extent> wanted = List.copyOf(lacking);
            Map<Long, byte[]> answer = replica.blobs(wanted);
            for (Extent blob : wanted) {
                byte[] stored = answer.get(blob.address());
                if (stored != null
                        && stored.length == blob.storedBytes()
                        && blob.isIntactIn(ByteBuffer.wrap(stored), 0)) {
                    found.put(blob, ByteBuffer.wrap(stored));
                    lacking.remove(blob);
                }
            }
            return lacking.isEmpty();
        });
        return found;
    }

    public interface Attempt {
        boolean completesWith(ReplicaReader replica) throws IOException;
    }
}
