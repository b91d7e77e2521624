package dev.waypost.engine.admin;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.admin.BulkJob;
import dev.waypost.engine.api.admin.BulkJobSpec;
import dev.waypost.engine.api.budget.Sized;
import dev.waypost.engine.metadata.Topology;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.segment.Extent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The durable state of bulk jobs. A job's set of messages is in journal blobs, which stay live until it ends. */
public final class BulkJobRegistry {
    private static final int JOB_BYTES = 1024;
    private static final int COUNT_BYTES = 80;
    private static final int CHUNK_BYTES = 64;

    private final FactRecorder recorder;
    private final StateMemory memory;
    private final Map<String, StoredJob> byId = new LinkedHashMap<>();

    public BulkJobRegistry(FactRecorder recorder, Topology topology, StateMemory memory) {
        this.recorder = recorder;
        this.memory = memory;
        topology.onHostDeletion(host ->
                all().stream().filter(job -> job.spec().host().equals(host)).forEach(job -> remove(job.id())));
    }

    /** Oldest first. */
    List<BulkJob> all() {
        return byId.values().stream().map(stored -> stored.job).toList();
    }

    public void addTo(Snapshot snapshot) {
        byId.forEach((id, stored) -> {
            snapshot.add(new JobSaved(stored.job));
            if (!stored.job.phase().hasEnded()) {
                List<Extent> chunks = List.copyOf(stored.chunks);
                snapshot.add(new JobSetChanged(id, false, chunks));
                snapshot.keepBlobs(List.of(stored.job.spec().request()));
                snapshot.keepBlobs(chunks);
            }
        });
    }

    @Nullable
    BulkJob find(String id) {
        StoredJob stored = byId.get(id);
        return stored == null ? null : stored.job;
    }

    List<Extent> chunksOf(String id) {
        return List.copyOf(stored(id).chunks);
    }

    long setBytesOf(BulkJob job) {
        return stored(job.id()).setBytes;
    }

    void save(BulkJob job) {
        recorder.record(new JobSaved(job), this, true);
    }

    void addChunk(String id, Extent chunk) {
        recorder.record(new JobSetChanged(id, true, List.of(chunk)), this, true);
    }

    void clearSet(String id) {
        recorder.record(new JobSetChanged(id, false, List.of()), this, true);
    }

    void remove(String id) {
        recorder.record(new JobRemoved(id), this, true);
    }

    private StoredJob stored(String id) {
        return requireNonNull(byId.get(id));
    }

    private static final class StoredJob {
        final StateMemory.HostAccount account;
        final ArrayList<Extent> chunks = new ArrayList<>();
        BulkJob job;
        long setBytes;
        long chargedBytes;

        StoredJob(BulkJob job, StateMemory.HostAccount account) {
            this.job = job;
            this.account = account;
        }

        void clearSet() {
            chunks.clear();
            chunks.trimToSize();
            setBytes = 0;
        }

        void updateMemoryUse() {
            BulkJobSpec spec = job.spec();
            long counts = Stream.of(job.counts().skipped(), job.counts().groups())
                    .flatMap(each -> each.keySet().stream())
                    .mapToLong(name -> COUNT_BYTES + Sized.bytesOf(name))
                    .sum();
            long texts = Sized.bytesOf(spec.host() + spec.by().user() + job.error());
            setMemoryUse(JOB_BYTES + texts + counts + (long) CHUNK_BYTES * chunks.size());
        }

        void setMemoryUse(long bytes) {
            account.add(bytes - chargedBytes);
            chargedBytes = bytes;
        }
    }

    public record JobSaved(BulkJob job) implements StateChange<BulkJobRegistry> {
        public static JobSaved read(Decoder in) {
            return new JobSaved(BulkJob.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            job.writeTo(out);
        }

        @Override
        public void applyTo(BulkJobRegistry jobs) {
            StoredJob stored = jobs.byId.computeIfAbsent(
                    job.id(), id -> new StoredJob(job, jobs.memory.of(job.spec().host())));
            stored.job = job;
            if (job.phase().hasEnded()) {
                stored.clearSet();
            }
            stored.updateMemoryUse();
        }
    }

    /** The chunks are appended to the job's set, or replace it. */
    public record JobSetChanged(String id, boolean appended, List<Extent> chunks)
            implements StateChange<BulkJobRegistry> {
        public static JobSetChanged read(Decoder in) {
            return new JobSetChanged(in.text(), in.flag(), in.list(Extent::read));
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(id).flag(appended).list(chunks, Extent::writeTo);
        }

        @Override
        public void applyTo(BulkJobRegistry jobs) {
            StoredJob stored = jobs.stored(id);
            if (!appended) {
                stored.clearSet();
            }
            stored.chunks.addAll(chunks);
            stored.setBytes += chunks.stream().mapToLong(Extent::sizeBytes).sum();
            stored.updateMemoryUse();
        }
    }

    public record JobRemoved(String id) implements StateChange<BulkJobRegistry> {
        public static JobRemoved read(Decoder in) {
            return new JobRemoved(in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(id);
        }

        @Override
        public void applyTo(BulkJobRegistry jobs) {
            requireNonNull(jobs.byId.remove(id)).setMemoryUse(0);
        }
    }
}
