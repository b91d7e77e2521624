package dev.waypost.cluster.folder;

import dev.waypost.cluster.log.Members;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.disk.StoreException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * The replicated log of release 0.1 from its mark on, read as entries of today's log, one for one. Terms are one higher
 * and indexes two, so that a founder's first mark stays its first. The old entries held pieces of a batch: all but the
 * last become empty, and the last gets the whole.
 */
record ReleasedLog(RatisFiles files, OldMark mark) {
    static final int TERM_OFFSET = 1;
    private static final int INDEX_OFFSET = 2;

    private static final byte OPEN_EPOCH = 1;
    private static final byte PIECE = 3;
    private static final byte LAST_PIECE = 4;

    /**
     * @param epoch the index of the entry that opened the leader's epoch
     * @param sequence how many pieces it had proposed
     */
    record OldMark(SnapshotMark converted, long epoch, long sequence) {
        static OldMark read(Decoder in) {
            long term = in.number() + TERM_OFFSET;
            long index = in.number() - 1 + INDEX_OFFSET;
            long epoch = in.number() - 1;
            long sequence = in.number();
            return new OldMark(new SnapshotMark(term, index, in.number(), Members.readAddresses(in)), epoch, sequence);
        }
    }

    void forEach(Consumer<ReplicatedEntry> action) throws IOException {
        files.forEach(new Converter(action));
    }

    private final class Converter implements Consumer<RatisFiles.RatisEntry> {
        private final Consumer<ReplicatedEntry> action;
        private final ByteArrayOutputStream pieces = new ByteArrayOutputStream();
        private long epoch = mark.epoch();
        private long sequence = mark.sequence();
        private long lastIndex = mark.converted().index();
        private boolean isSuperseded;

        Converter(Consumer<ReplicatedEntry> action) {
            this.action = action;
        }

        @Override
        public void accept(RatisFiles.RatisEntry old) {
            long term = old.term() + TERM_OFFSET;
            long index = old.index() + INDEX_OFFSET;
            SnapshotMark start = mark.converted();
            // The node was stopped while a snapshot was replacing this log.
            isSuperseded |= index == start.index() && term != start.term();
            if (index <= start.index() || isSuperseded) {
                return;
            }
            if (index != ++lastIndex) {
                throw StoreException.missing(
                        "entry %d is missing from %s".formatted(lastIndex - INDEX_OFFSET, files.folder()));
            }
            ByteBuffer proposal = old.proposal();
            byte[] batches = proposal == null ? new byte[0] : assemble(old.index(), proposal);
            action.accept(new ReplicatedEntry(term, index, ByteBuffer.wrap(batches), old.members()));
        }

        /** A proposal is a version, a kind, an epoch, a sequence and a piece. It counts only if it is the next. */
        private byte[] assemble(long index, ByteBuffer proposal) {
            byte kind = proposal.position(1).get();
            boolean isNext = proposal.getLong() == epoch && proposal.getLong() == sequence;
            byte[] whole = new byte[0];
            if (kind == OPEN_EPOCH) {
                epoch = index;
                sequence = 0;
                pieces.reset();
            } else if (isNext && (kind == PIECE || kind == LAST_PIECE)) {
                sequence++;
                pieces.write(proposal.array(), proposal.arrayOffset() + proposal.position(), proposal.remaining());
                if (kind == LAST_PIECE) {
                    whole = pieces.toByteArray();
                    pieces.reset();
                }
            }
            return whole;
        }
    }
}
