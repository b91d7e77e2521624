package dev.waypost.engine.api.admin;

import dev.waypost.store.segment.Extent;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The durable record of bulk jobs. Their work is done on other threads, which record each step here. */
public interface BulkJobAdmin {
    int MAX_STORED = 256;

    long CONFIRMABLE_MILLIS = 3_600_000;

    /** The jobs that were active when this engine took over. */
    List<String> interrupted();

    @Nullable
    BulkJob find(String id);

    /** The blobs that hold the job's set of messages, in order. */
    List<Extent> chunksOf(BulkJob job);

    /** Stores the request as a blob, and passes the blob's extent to the function that makes the job's spec. */
    BulkJob create(String host, byte[] request, Function<Extent, BulkJobSpec> spec, boolean dryRun);

    /** Drops the messages that an interrupted count had found. */
    BulkJob beginCounting(BulkJob job);

    void addToSet(BulkJob job, byte[] chunk);

    BulkJob advance(BulkJob job, BulkJobProgress counts);

    /** Finishes the counting or running phase, and moves to the next. */
    BulkJob complete(BulkJob job, BulkJobProgress counts);

    /** Starts a dry run for real. Returns false, and does nothing, if the job was confirmed before. */
    boolean confirm(BulkJob job);

    /** Stops the job before its next step. Earlier steps are not undone. */
    BulkJob stop(BulkJob job);

    BulkJob fail(BulkJob job, String error);
}
