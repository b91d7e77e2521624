package dev.waypost.store.backup;

import dev.waypost.store.Store;
import dev.waypost.store.checkpoint.CheckpointPin;
import dev.waypost.store.disk.ShardFolders;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes a backup to a stream that it leaves open. Nothing is compressed, as that would take the broker's CPU. */
public final class BackupWriter {
    private BackupWriter() {}

    /**
     * Backs up all that was durable before the call. Blocks, so do not call it on one of the stores' threads.
     *
     * @param shards gives the store of each shard. There may be more of them from one call to the next
     */
    public static void write(Supplier<List<Store>> shards, OutputStream out) throws IOException {
        Zip zip = new Zip(out);
        List<CheckpointPin> pins = new ArrayList<>();
        try {
            long[] ends;
            do {
                List<Store> stores = shards.get();
                stores.subList(pins.size(), stores.size())
                        .forEach(store -> pins.add(store.checkpointer().pin()));
                for (CheckpointPin pin : pins) {
                    pin.awaitCheckpoint();
                }
                ends = endsAtOneMoment(stores);
            } while (shards.get().size() > ends.length);
            for (int shard = 0; shard < ends.length; shard++) {
                pins.get(shard).copyTo(zip.copier(ShardFolders.prefixOf(shard)), ends[shard]);
            }
            // Only on success, since the ZIP directory at the end is what marks a backup as complete.
            zip.finish();
        } finally {
            pins.forEach(CheckpointPin::close);
            zip.release();
        }
    }

    /**
     * A shard acts on another's facts only once they are released, so these ends are what a power cut could have left.
     * The addresses only grow: if two readings agree, all of them held together in between.
     */
    private static long[] endsAtOneMoment(List<Store> stores) {
        long[] earlier;
        long[] later = {};
        do {
            earlier = later;
            later = stores.stream()
                    .mapToLong(store -> store.journal().releasedAddress())
                    .toArray();
        } while (!Arrays.equals(earlier, later));
        return later;
    }

    private static final class Zip extends ZipOutputStream {
        Zip(OutputStream out) {
            super(out);
            buf = new byte[BackupFile.BUFFER_BYTES];
            setLevel(Deflater.NO_COMPRESSION);
            setComment(BackupFile.ZIP_COMMENT);
        }

        CheckpointPin.Copier copier(String prefix) {
            byte[] buffer = new byte[BackupFile.BUFFER_BYTES];
            return (name, sizeBytes, content) -> {
                putNextEntry(new ZipEntry(prefix + name));
                for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
                    write(buffer, 0, count);
                }
            };
        }

        void release() {
            def.end();
        }
    }
}
