package dev.waypost.store.checkpoint;

import dev.waypost.store.disk.Disk;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.StoreException;
import dev.waypost.store.segment.Segment;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps the files of one checkpoint as they are, so that another thread can copy them while the broker goes on. Later
 * checkpoints are taken as usual, but no index page is reused, and no segment is compacted until it has been copied.
 */
public final class CheckpointPin implements AutoCloseable {
    private static final long REPAIR_TIMEOUT_SECONDS = 45;

    private final Consumer<CheckpointPin> release;
    private final CompletableFuture<PinnedFiles> contents = new CompletableFuture<>();
    private volatile long copiedAddress;

    CheckpointPin(Consumer<CheckpointPin> release) {
        this.release = release;
    }

    /**
     * Waits for the checkpoint, and passes its files to the copier: the checkpoint file first, then the index files,
     * then the journal from its oldest segment up to the checkpoint's position. A store with replicas verifies each
     * file first, and repairs it as far as they allow.
     */
    public void copyTo(Copier copier) throws IOException {
        copyTo(copier, awaitCheckpoint());
    }

    /** Waits for the checkpoint, and returns its address. */
    public long awaitCheckpoint() throws IOException {
        return await(contents).address();
    }

    /**
     * The same, with the journal up to a later address.
     *
     * @param endAddress one that the log has released
     */
    public void copyTo(Copier copier, long endAddress) throws IOException {
        PinnedFiles pinned = await(contents);
        copyWhole(pinned.disk(), pinned.checkpointCopy(), CheckpointFile.NAME, copier);
        for (String name : pinned.indexFiles()) {
            copyWhole(pinned.disk(), name, name, copier);
        }
        List<Segment> segments = pinned.segmentsUpTo(endAddress);
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            boolean isLast = i + 1 == segments.size();
            if (isLast || !copierHas(copier, pinned.disk(), segment)) {
                Segment verified =
                        await(pinned.verifier().apply(segment).orTimeout(REPAIR_TIMEOUT_SECONDS, TimeUnit.SECONDS));
                try (DiskFile file = pinned.disk().open(verified.fileName())) {
                    long length = isLast ? verified.filePosition(endAddress) : file.size();
                    copier.copy(verified.fileName(), length, file.stream(length));
                }
            }
            copiedAddress = segment.end();
        }
    }

    @Override
    public void close() {
        release.accept(this);
    }

    /** The journal below this address has been copied, and may be compacted again. */
    long copiedAddress() {
        return copiedAddress;
    }

    void complete(PinnedFiles pinned) {
        contents.complete(pinned);
    }

    /** Deletes the pin's copy of the checkpoint file, now or as soon as it has been made. */
    void deleteCopy(Executor housekeepingThread) {
        var unused = contents.thenAccept(
                pinned -> housekeepingThread.execute(() -> pinned.disk().delete(pinned.checkpointCopy())));
    }

    private static void copyWhole(Disk disk, String source, String name, Copier copier) throws IOException {
        try (DiskFile file = disk.open(source)) {
            long length = file.size();
            copier.copy(name, length, file.stream(length));
        }
    }

    private static boolean copierHas(Copier copier, Disk disk, Segment segment) throws IOException {
        long sizeBytes;
        try (DiskFile file = disk.open(segment.fileName())) {
            sizeBytes = segment.packed() ? file.size() : segment.filePosition(segment.end());
        } catch (StoreException unreadable) {
            return false;
        }
        return copier.has(segment.fileName(), sizeBytes);
    }

    private static <T> T await(Future<T> work) throws IOException {
        try {
            return work.get();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for a checkpoint");
        } catch (ExecutionException timedOut) {
            throw new IOException("the repair of a damaged file takes too long", timedOut);
        }
    }

    public interface Copier {
        void copy(String name, long sizeBytes, InputStream content) throws IOException;

        /** Whether the copier has this segment already, so that it is left out. */
        default boolean has(String name, long sizeBytes) throws IOException {
            return false;
        }
    }

    record PinnedFiles(
            Disk disk,
            String checkpointCopy,
            long address,
            List<String> indexFiles,
            List<Segment> segments,
            Supplier<List<Segment>> presentSegments,
            Function<Segment, CompletableFuture<Segment>> verifier) {
        /** Those of the checkpoint, and then those that the journal has grown by. */
        List<Segment> segmentsUpTo(long endAddress) {
            Stream<Segment> later = presentSegments.get().stream()
                    .filter(segment ->
                            segment.base() > segments.get(segments.size() - 1).base() && segment.base() <= endAddress);
            return Stream.concat(segments.stream(), later).toList();
        }
    }
}
