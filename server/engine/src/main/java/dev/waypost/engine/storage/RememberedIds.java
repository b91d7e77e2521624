package dev.waypost.engine.storage;

import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.queue.QueueRegistry;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** The three sets of ids that are remembered for a while. */
public final class RememberedIds {
    /** For de-duplication, by queue. */
    public final ExpiringIdSet seen;
    /** Cancellations of delayed messages, by virtual host. */
    public final ExpiringIdSet cancelled;
    /** Two-phase decisions, by virtual host. */
    public final ExpiringIdSet decided;

    public RememberedIds(
            FactRecorder recorder,
            PagedLists<ExpiringId> seenIds,
            PagedLists<ExpiringId> cancelledIds,
            PagedLists<ExpiringId> decisions,
            Topology topology,
            QueueRegistry queues) {
        Consumer<IdsForgotten> record = fact -> recorder.record(fact, this, false);
        seen = ExpiringIdSet.byQueue(seenIds, record, topology, queues);
        cancelled = ExpiringIdSet.byHost(cancelledIds, record, topology);
        decided = ExpiringIdSet.byHost(decisions, record, topology);
    }

    /** See {@link ExpiringIdSet#load}. */
    public void load() {
        seen.load();
        cancelled.load();
        decided.load();
    }

    /**
     * Names the ids that are about to leave the head of a list. That head may be on disk on a follower, which could not
     * otherwise take them out of its table.
     */
    public record IdsForgotten(ListId list, ByteBuffer entries) implements StateChange<RememberedIds> {
        public static IdsForgotten read(Decoder in) {
            return new IdsForgotten(ListId.read(in), ByteBuffer.wrap(in.bytes()));
        }

        @Override
        public void writeTo(Encoder out) {
            list.writeTo(out).bytes(entries);
        }

        @Override
        public void applyTo(RememberedIds ids) {
            ExpiringIdSet set = switch (list.family()) {
                case SEEN_IDS -> ids.seen;
                case CANCELLED_IDS -> ids.cancelled;
                case DECISIONS -> ids.decided;
                default -> throw new IllegalArgumentException(list + " holds no ids");
            };
            set.applyForgotten(list, entries);
        }
    }
}
