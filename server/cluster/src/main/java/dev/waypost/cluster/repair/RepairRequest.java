package dev.waypost.cluster.repair;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import dev.waypost.store.segment.ReplicaReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** One call of a {@link ReplicaReader}, as it travels between nodes. */
sealed interface RepairRequest {
    int BLOBS = 1;
    int BATCHES = 2;
    int ELEMENTS = 3;

    static RepairRequest read(Decoder in) throws IOException {
        return switch (in.smallNumber()) {
            case BLOBS -> new Blobs(in.list(Extent::read));
            case BATCHES -> new Batches(in.number(), in.number());
            case ELEMENTS -> new Elements(in.hash(), in.number(), in.smallNumber(), in.number());
            default -> throw new IOException("it does not know this request");
        };
    }

    Encoder write();

    Map<Long, byte[]> askOf(ReplicaReader replica) throws IOException;

    record Blobs(List<Extent> extents) implements RepairRequest {
        @Override
        public Encoder write() {
            return new Encoder().number(BLOBS).list(extents, Extent::writeTo);
        }

        @Override
        public Map<Long, byte[]> askOf(ReplicaReader replica) throws IOException {
            return replica.blobs(extents);
        }
    }

    record Batches(long from, long to) implements RepairRequest {
        @Override
        public Encoder write() {
            return new Encoder().number(BATCHES).number(from).number(to);
        }

        @Override
        public Map<Long, byte[]> askOf(ReplicaReader replica) throws IOException {
            return replica.batches(from, to);
        }
    }

    record Elements(long indexId, long from, int count, long asOfAddress) implements RepairRequest {
        @Override
        public Encoder write() {
            return new Encoder()
                    .number(ELEMENTS)
                    .hash(indexId)
                    .number(from)
                    .number(count)
                    .number(asOfAddress);
        }

        @Override
        public Map<Long, byte[]> askOf(ReplicaReader replica) throws IOException {
            return replica.elements(indexId, from, count, asOfAddress);
        }
    }
}
