package dev.waypost.cluster.raft;

import com.alipay.sofa.jraft.conf.Configuration;
import com.alipay.sofa.jraft.conf.ConfigurationEntry;
import com.alipay.sofa.jraft.entity.EnumOutter.EntryType;
import com.alipay.sofa.jraft.entity.LogEntry;
import com.alipay.sofa.jraft.entity.LogId;
import com.alipay.sofa.jraft.option.LogStorageOptions;
import com.alipay.sofa.jraft.storage.LogStorage;
import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.Members;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.cluster.peer.PeerAddresses;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Presents the {@link JournalLog} to SOFAJRaft, whose log thread does all the writing. */
final class JournalLogStorage implements LogStorage {
    private final JournalLog log;
    private final VoteStorage votes;
    private final OldEntryReader reader;
    private final PeerAddresses addresses;
    private final Raft.Listener listener;

    private volatile boolean hasFailed;
    private volatile boolean isWriting;
    private volatile long writingSinceNanos;

    JournalLogStorage(
            JournalLog log, VoteStorage votes, OldEntryReader reader, PeerAddresses addresses, Raft.Listener listener) {
        this.log = log;
        this.votes = votes;
        this.reader = reader;
        this.addresses = addresses;
        this.listener = listener;
    }

    boolean hasFailed() {
        return hasFailed;
    }

    /** Whether one write has been under way for longer than a healthy disk takes. */
    boolean isSlow() {
        return isWriting && System.nanoTime() - writingSinceNanos > RaftTiming.SLOW_WRITE.toNanos();
    }

    @Override
    public boolean init(LogStorageOptions options) {
        log.start().members().forEach(addresses::learn);
        for (ReplicatedEntry entry : log.entriesWithoutBatches()) {
            Members members = entry.members();
            if (members != null) {
                members.all().forEach(addresses::learn);
                options.getConfigurationManager()
                        .add(new ConfigurationEntry(
                                new LogId(entry.index(), entry.term()),
                                new Configuration(PeerIds.of(members.current())),
                                new Configuration(PeerIds.of(members.former()))));
            }
        }
        return true;
    }

    @Override
    public long getFirstLogIndex() {
        return log.start().index() + 1;
    }

    @Override
    public long getLastLogIndex() {
        return log.lastIndex();
    }

    /** The library also asks for an entry, under its locks, only to see its term. So the data is read on demand. */
    @Override
    public @Nullable LogEntry getEntry(long index) {
        ReplicatedEntry stored = log.reader().describe(index);
        if (stored == null) {
            return null;
        }
        LogEntry entry = new LogEntry(EntryType.ENTRY_TYPE_DATA) {
            private @Nullable ByteBuffer data;

            @Override
            public ByteBuffer getData() {
                data = data == null ? reader.dataOf(stored.term(), index) : data;
                return data;
            }
        };
        entry.setId(new LogId(index, stored.term()));
        Members members = stored.members();
        if (members != null) {
            entry.setType(EntryType.ENTRY_TYPE_CONFIGURATION);
            entry.setPeers(PeerIds.of(members.current()));
            entry.setOldPeers(members.areChanging() ? PeerIds.of(members.former()) : null);
        }
        return entry;
    }

    @Override
    @Deprecated
    public long getTerm(long index) {
        ReplicatedEntry stored = log.reader().describe(index);
        return stored == null ? 0 : stored.term();
    }

    @Override
    public boolean appendEntry(LogEntry entry) {
        return appendEntries(List.of(entry)) == 1;
    }

    @Override
    public int appendEntries(List<LogEntry> entries) {
        long committedTerm = log.committed().term();
        boolean isStored = write(() -> {
            votes.sync();
            log.append(entries.stream().map(this::convert).toList());
        });
        if (log.committed().term() != committedTerm) {
            listener.onChange();
        }
        return isStored ? entries.size() : 0;
    }

    @Override
    public boolean truncatePrefix(long firstIndexKept) {
        return write(() -> log.purgeBefore(firstIndexKept));
    }

    @Override
    public boolean truncateSuffix(long lastIndexKept) {
        return write(() -> log.truncateAfter(lastIndexKept));
    }

    /** Only for installing a snapshot, which a node does while Raft is stopped. */
    @Override
    public boolean reset(long nextLogIndex) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void shutdown() {}

    private ReplicatedEntry convert(LogEntry entry) {
        Members members = entry.getType() == EntryType.ENTRY_TYPE_CONFIGURATION
                ? new Members(
                        PeerIds.withAddresses(entry.getPeers(), addresses),
                        PeerIds.withAddresses(entry.getOldPeers(), addresses))
                : null;
        return new ReplicatedEntry(entry.getId().getTerm(), entry.getId().getIndex(), entry.getData(), members);
    }

    /** One failure is final, since a later sync could succeed although data was dropped. */
    private boolean write(Runnable change) {
        if (hasFailed) {
            return false;
        }
        writingSinceNanos = System.nanoTime();
        isWriting = true;
        try {
            change.run();
            return true;
        } catch (RuntimeException | Error failure) {
            hasFailed = true;
            listener.fail(failure);
            return false;
        } finally {
            isWriting = false;
        }
    }
}
