package dev.waypost.cluster.simulation;

import static org.assertj.core.api.Assertions.entry;

import dev.waypost.broker.cluster.NodeAddress;
import dev.waypost.cluster.log.Members;
import dev.waypost.cluster.log.ReplicatedEntry;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.journal.Batch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A model of only what Raft promises. There is one current log, of which a prefix is committed. A new term keeps that
 * prefix and any more of the old log, and begins with an entry of its own. Nodes copy the log at their own pace.
 */
final class RaftModel {
    static final SnapshotMark FIRST_MARK = SnapshotMark.first("founder", new NodeAddress("nowhere", 1), 0);

    final ReferenceJournal reference;

    private final ClusterRunContext context;
    private final List<ReplicatedEntry> entries = new ArrayList<>();

    /** The parts of units that a later leader has written over. */
    private final Set<Long> emptied = new HashSet<>();

    private final List<Long> unfinished = new ArrayList<>();
    private final List<Long> abandoned = new ArrayList<>();

    private final Map<Long, RaftTermModel> terms = new HashMap<>();
    private RaftTermModel latest;
    private long commitIndex = FIRST_MARK.index();
    private long moves;

    RaftModel(ClusterRunContext context) {
        this.context = context;
        this.reference = new ReferenceJournal(context);
    }

    long term() {
        return latest == null ? FIRST_MARK.term() : latest.number();
    }

    long lastIndex() {
        return FIRST_MARK.index() + entries.size();
    }

    long commitIndex() {
        return commitIndex;
    }

    /** 0 if there is no such entry. */
    long termAt(long index) {
        return index > lastIndex()
                ? 0
                : index == FIRST_MARK.index() ? FIRST_MARK.term() : at(index).term();
    }

    /** As a leader sends it, who may or may not have emptied it yet. */
    ReplicatedEntry entry(long index) {
        ReplicatedEntry entry = at(index);
        if (emptied.contains(index) && context.oneIn(2)) {
            context.count("emptied entry sent");
            return ReplicatedEntry.of(entry.term(), index, null);
        }
        return entry;
    }

    /** How many proposals have been made, plus how many have been resolved. */
    long moves() {
        return moves;
    }

    /** The previous term must be over. */
    RaftTermModel beginTerm() {
        long kept = commitIndex + context.random.nextLong(lastIndex() - commitIndex + 1);
        context.coverage.countIf(kept < lastIndex(), "proposal lost");
        context.coverage.countIf(kept > commitIndex, "committed unheard");
        entries.subList(Math.toIntExact(kept - FIRST_MARK.index()), entries.size())
                .clear();
        if (latest != null) {
            latest.supersede();
        }
        latest = new RaftTermModel(context, term() + 1, this::append);
        terms.put(latest.number(), latest);
        latest.propose(ByteBuffer.allocate(0));
        return latest;
    }

    /** Commits one entry or confirms the leader once, and returns false if neither is due. */
    boolean step() {
        if (latest == null || latest.isOver()) {
            return false;
        }
        if (commitIndex < lastIndex() && (context.oneIn(2) || !latest.awaitsConfirmation())) {
            commit(at(++commitIndex));
        } else if (latest.awaitsConfirmation()) {
            latest.confirm();
        } else {
            return false;
        }
        moves++;
        return true;
    }

    private ReplicatedEntry at(long index) {
        return entries.get(Math.toIntExact(index - FIRST_MARK.index() - 1));
    }

    private void append(long term, ByteBuffer data) {
        moves++;
        if (term == term()) {
            Members members = data.hasRemaining() ? null : new Members(FIRST_MARK.members());
            entries.add(new ReplicatedEntry(term, lastIndex() + 1, data, members));
            if (data.hasRemaining()) {
                emptied.addAll(abandoned);
                abandoned.clear();
            }
        }
    }

    private void commit(ReplicatedEntry entry) {
        List<Batch> batches = entry.batches();
        if (batches.isEmpty()) {
            context.coverage.countIf(!unfinished.isEmpty(), "deposed within a unit");
            abandoned.addAll(unfinished);
            unfinished.clear();
        } else if (batches.get(batches.size() - 1).continued()) {
            unfinished.add(entry.index());
        } else {
            batches = Stream.concat(unfinished.stream().map(this::at), Stream.of(entry))
                    .flatMap(part -> part.batches().stream())
                    .toList();
            unfinished.clear();
            reference.add(batches);
        }
        terms.get(entry.term()).onCommitted(reference.endAddress());
    }
}
