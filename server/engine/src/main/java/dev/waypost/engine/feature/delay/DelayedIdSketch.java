package dev.waypost.engine.feature.delay;

import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;

/**
 * What cancelling needs to know of delayed messages, in fixed memory: the next sequence number, and for any id a
 * time by which all messages with that id are due. Ids share cells, as in a count-min sketch, so that time may be
 * too late but is never too early.
 */
public final class DelayedIdSketch {
    private static final int CELLS = 1 << 19;
    /** A cell holds a time in units of about a minute, rounded up. */
    private static final int UNIT_BITS = 16;

    private final FactRecorder recorder;
    private int[] cells = new int[0];
    private long count;

    public DelayedIdSketch(FactRecorder recorder) {
        this.recorder = recorder;
    }

    /** Leaves out the cells whose messages are all due, so a checkpoint grows only with the messages still delayed. */
    public void addTo(Snapshot snapshot, long firedUpToMillis) {
        long base = Math.min(firedUpToMillis >> UNIT_BITS, Integer.MAX_VALUE);
        Encoder kept = new Encoder();
        int previous = 0;
        for (int cell = 0; cell < cells.length; cell++) {
            if (cells[cell] > base) {
                kept.number(cell - previous).number(cells[cell] - base);
                previous = cell;
            }
        }
        snapshot.add(new DelayedIdsRestored(count, (int) base, ByteBuffer.wrap(kept.toByteArray())));
    }

    /** The sequence number of the next delayed message that has an id. */
    long nextNumber() {
        return count;
    }

    void add(IdHash id, long dueAtMillis) {
        recorder.record(new DelayedIdAdded(id.low(), dueAtMillis), this, false);
    }

    /** A time by which all messages with this id are due. It may be 0 if none was ever delayed. */
    long allDueByMillis(IdHash id) {
        return cells.length == 0 ? 0 : (long) Math.min(cells[cell(id.low(), 0)], cells[cell(id.low(), 1)]) << UNIT_BITS;
    }

    private static int cell(long hash, int which) {
        return (int) (hash >>> (which * Integer.SIZE)) & (CELLS - 1);
    }

    public record DelayedIdAdded(long hash, long dueAtMillis) implements StateChange<DelayedIdSketch> {
        public static DelayedIdAdded read(Decoder in) {
            return new DelayedIdAdded(in.number(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(hash).number(dueAtMillis);
        }

        @Override
        public void applyTo(DelayedIdSketch ids) {
            if (ids.cells.length == 0) {
                ids.cells = new int[CELLS];
            }
            for (int which = 0; which < 2; which++) {
                int cell = cell(hash, which);
                ids.cells[cell] = Math.max(ids.cells[cell], (int) (dueAtMillis >> UNIT_BITS) + 1);
            }
            ids.count++;
        }
    }

    /**
     * Only in checkpoints.
     *
     * @param cells for each cell in use, its distance from the previous cell and its time above the base
     */
    public record DelayedIdsRestored(long count, int base, ByteBuffer cells) implements StateChange<DelayedIdSketch> {
        public static DelayedIdsRestored read(Decoder in) {
            return new DelayedIdsRestored(in.number(), in.smallNumber(), ByteBuffer.wrap(in.bytes()));
        }

        @Override
        public void writeTo(Encoder out) {
            out.number(count).number(base).bytes(cells);
        }

        @Override
        public void applyTo(DelayedIdSketch ids) {
            ids.count = count;
            ids.cells = new int[cells.hasRemaining() ? CELLS : 0];
            int cell = 0;
            for (Decoder in = new Decoder(WireStrings.copy(cells)); in.hasMore(); ) {
                cell += in.smallNumber();
                ids.cells[cell] = base + in.smallNumber();
            }
        }
    }
}
