package dev.waypost.cli;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Records what was published, confirmed and delivered, and finds each lost, altered or reordered message. Thread-safe.
 */
final class DeliveryAudit {
    private static final int HEAD_BYTES = 2 * Integer.BYTES;

    private final List<Series> all = new ArrayList<>();
    private final List<String> violations = new ArrayList<>();

    synchronized Series newSeries() {
        Series series = new Series(all.size());
        all.add(series);
        return series;
    }

    synchronized long confirmedCount() {
        return all.stream().mapToLong(series -> series.confirmed.cardinality()).sum();
    }

    synchronized void delivered(byte[] body, boolean redelivered) {
        ByteBuffer head = ByteBuffer.wrap(Arrays.copyOf(body, HEAD_BYTES));
        int id = head.getInt();
        int number = head.getInt();
        if (id < 0 || id >= all.size() || number < 0 || number >= all.get(id).sent) {
            violations.add("invented: message %d of series %d".formatted(number, id));
        } else if (!Arrays.equals(body, body(id, number))) {
            violations.add("altered: message %d of series %d".formatted(number, id));
        } else {
            all.get(id).delivered(number, redelivered);
        }
    }

    /** Call once the queues are drained. */
    synchronized List<String> violations() {
        List<String> found = new ArrayList<>(violations);
        for (Series series : all) {
            BitSet lost = (BitSet) series.confirmed.clone();
            lost.andNot(series.delivered);
            if (!lost.isEmpty()) {
                found.add(
                        "lost: %d of series %d, from %d".formatted(lost.cardinality(), series.id, lost.nextSetBit(0)));
            }
        }
        return found;
    }

    private static byte[] body(int id, int number) {
        SplittableRandom random = new SplittableRandom((long) id << 32 | number);
        // A few are larger than a batch of the journal, so that a kill can fall between their parts.
        byte[] body = new byte[HEAD_BYTES + random.nextInt(random.nextInt(2_000) == 0 ? 3 << 20 : 2_000)];
        random.nextBytes(body);
        return ByteBuffer.wrap(body).putInt(id).putInt(number).array();
    }

    /** The messages that one channel publishes to one queue, numbered from 0. */
    final class Series {
        private final int id;
        private final BitSet confirmed = new BitSet();
        private final BitSet delivered = new BitSet();
        private int sent;

        private Series(int id) {
            this.id = id;
        }

        byte[] nextBody() {
            synchronized (DeliveryAudit.this) {
                return body(id, sent++);
            }
        }

        void confirmed(long tag, boolean multiple) {
            synchronized (DeliveryAudit.this) {
                confirmed.set(multiple ? 0 : (int) tag - 1, (int) tag);
            }
        }

        void refused(long tag) {
            synchronized (DeliveryAudit.this) {
                violations.add("refused: message %d of series %d".formatted(tag - 1, id));
            }
        }

        boolean anyDelivered() {
            synchronized (DeliveryAudit.this) {
                return !delivered.isEmpty();
            }
        }

        private void delivered(int number, boolean redelivered) {
            if (delivered.get(number) && !redelivered) {
                violations.add("repeated without the redelivered flag: message %d of series %d".formatted(number, id));
            } else if (!delivered.get(number) && number < delivered.length()) {
                violations.add("out of order: message %d of series %d".formatted(number, id));
            }
            delivered.set(number);
        }
    }
}
