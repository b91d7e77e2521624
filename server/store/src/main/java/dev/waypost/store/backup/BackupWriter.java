package dev.waypost.store.backup;

import dev.waypost.store.checkpoint.CheckpointPin;
import dev.waypost.store.checkpoint.Checkpointer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes a backup to a stream that it leaves open. Nothing is compressed, as that would take the broker's CPU. */
public final class BackupWriter {
    private BackupWriter() {}

    /** Backs up all that was durable before the call. Blocks, so do not call it on one of the store's threads. */
    public static void write(Checkpointer checkpointer, OutputStream out) throws IOException {
        Zip zip = new Zip(out);
        byte[] buffer = new byte[BackupFile.BUFFER_BYTES];
        try (CheckpointPin pin = checkpointer.pin()) {
            pin.copyTo((name, sizeBytes, content) -> {
                zip.putNextEntry(new ZipEntry(name));
                for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
                    zip.write(buffer, 0, count);
                }
            });
            // Only on success, since the ZIP directory at the end is what marks a backup as complete.
            zip.finish();
        } finally {
            zip.release();
        }
    }

    private static final class Zip extends ZipOutputStream {
        Zip(OutputStream out) {
            super(out);
            buf = new byte[BackupFile.BUFFER_BYTES];
            setLevel(Deflater.NO_COMPRESSION);
            setComment(BackupFile.ZIP_COMMENT);
        }

        void release() {
            def.end();
        }
    }
}
