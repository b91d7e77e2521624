package dev.waypost.store.simulated;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** One file's bytes: as a reader sees them, as they were last synced, and the changes in between. */
final class SimulatedFileContent {
    private static final int SECTOR_BYTES = 512;

    private final List<Change> unsynced = new ArrayList<>();
    private Image visible = new Image();
    private Image durable = new Image();

    int size() {
        return visible.size;
    }

    void read(int position, ByteBuffer target) {
        target.put(visible.bytes, position, target.remaining());
    }

    void write(int position, byte[] bytes) {
        change(new Write(position, bytes));
    }

    void truncate(int size) {
        if (size < visible.size) {
            change(new Truncation(size));
        }
    }

    void sync() {
        unsynced.forEach(change -> change.applyTo(durable));
        unsynced.clear();
    }

    /** Decides each sector of each unsynced write, each truncation and the length on its own. */
    void crash(RandomGenerator random, double survivalOdds) {
        int size = durable.size;
        int sizeAfterChange = size;
        for (Change change : unsynced) {
            sizeAfterChange = change.sizeAfter(sizeAfterChange);
            if (random.nextDouble() < survivalOdds) {
                size = sizeAfterChange;
            }
            change.pieces().stream()
                    .filter(piece -> random.nextDouble() < survivalOdds)
                    .forEach(piece -> piece.applyTo(durable));
        }
        // A file may also have grown only as far as the sectors that reached it.
        durable.resize(random.nextBoolean() ? size : Math.min(size, durable.size));
        unsynced.clear();
        visible = durable.copy();
    }

    SimulatedFileContent copy() {
        SimulatedFileContent copy = new SimulatedFileContent();
        copy.visible = visible.copy();
        copy.durable = durable.copy();
        copy.unsynced.addAll(unsynced);
        return copy;
    }

    private void change(Change change) {
        change.applyTo(visible);
        unsynced.add(change);
    }

    private interface Change {
        void applyTo(Image image);

        int sizeAfter(int sizeBefore);

        /** The parts that reach the disk whole or not at all. */
        List<Change> pieces();
    }

    private static final class Write implements Change {
        private final int position;
        private final byte[] bytes;

        Write(int position, byte[] bytes) {
            this.position = position;
            this.bytes = bytes;
        }

        @Override
        public void applyTo(Image image) {
            image.resize(sizeAfter(image.size));
            System.arraycopy(bytes, 0, image.bytes, position, bytes.length);
        }

        @Override
        public int sizeAfter(int sizeBefore) {
            return Math.max(sizeBefore, position + bytes.length);
        }

        @Override
        public List<Change> pieces() {
            List<Change> pieces = new ArrayList<>();
            for (int from = 0; from < bytes.length; ) {
                int to = Math.min(bytes.length, from + SECTOR_BYTES - (position + from) % SECTOR_BYTES);
                pieces.add(new Write(position + from, Arrays.copyOfRange(bytes, from, to)));
                from = to;
            }
            return pieces;
        }
    }

    private record Truncation(int size) implements Change {
        @Override
        public void applyTo(Image image) {
            image.resize(sizeAfter(image.size));
        }

        @Override
        public int sizeAfter(int sizeBefore) {
            return Math.min(sizeBefore, size);
        }

        @Override
        public List<Change> pieces() {
            return List.of(this);
        }
    }

    /** Every byte beyond the size is zero. */
    private static final class Image {
        byte[] bytes = new byte[0];
        int size;

        void resize(int newSize) {
            if (newSize > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.max(newSize, 2 * bytes.length));
            } else if (newSize < size) {
                Arrays.fill(bytes, newSize, size, (byte) 0);
            }
            size = newSize;
        }

        Image copy() {
            Image copy = new Image();
            copy.bytes = Arrays.copyOf(bytes, size);
            copy.size = size;
            return copy;
        }
    }
}
