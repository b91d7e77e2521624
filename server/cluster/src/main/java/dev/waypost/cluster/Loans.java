package dev.waypost.cluster;

import dev.waypost.broker.Broker;
import dev.waypost.cluster.folder.Lender;
import dev.waypost.cluster.log.Mark;
import dev.waypost.cluster.log.Proposal;
import dev.waypost.cluster.raft.Raft;
import dev.waypost.cluster.wire.Call;
import dev.waypost.cluster.wire.Link;
import dev.waypost.store.codec.Encoder;
import dev.waypost.store.disk.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** On the leader: sends snapshots of the data folder to nodes that are new, emptied or far behind. */
final class Loans {
    private static final Logger LOG = LoggerFactory.getLogger(Loans.class);

    /** Time for the receiver to open its snapshot, and to be sent the log that follows it. */
    private static final long GRACE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static final Duration BARRIER_PATIENCE = Duration.ofSeconds(10);

    private final Raft raft;
    private final Replica replica;
    private final Predicate<String> isWelcome;
    private final ExecutorService threads;
    private final Map<String, Future<?>> byBorrower = new ConcurrentHashMap<>();
    private volatile long endedAtNanos = System.nanoTime() - GRACE_NANOS;

    Loans(Raft raft, Replica replica, Predicate<String> isWelcome, ExecutorService threads) {
        this.raft = raft;
        this.replica = replica;
        this.isWelcome = isWelcome;
        this.threads = threads;
    }

    void grant(Call call) {
        if (!raft.isLeader() || !(call.isFromMember() || raft.mayPropose())) {
            call.refuse("it does not lead");
        } else if (!isWelcome.test(call.from())) {
            call.refuse("%s is no member; `waypost cluster add %1$s HOST:PORT` makes it one".formatted(call.from()));
        } else {
            call.answer(new Encoder());
            Future<?> former = byBorrower.put(call.from(), threads.submit(() -> lend(call)));
            if (former != null) {
                former.cancel(true);
            }
        }
    }

    boolean isLending() {
        return System.nanoTime() - endedAtNanos < GRACE_NANOS
                || byBorrower.values().stream().anyMatch(loan -> !loan.isDone());
    }

    boolean isLendingTo(String name) {
        Future<?> loan = byBorrower.get(name);
        return loan != null && !loan.isDone();
    }

    /** Call it when the broker closes: a transfer would otherwise wait for ever for that broker's checkpoint. */
    void callOff() {
        byBorrower.values().forEach(loan -> loan.cancel(true));
    }

    private void lend(Call call) {
        try (Link link = call.link()) {
            // An emptied node may have acknowledged any entry so far, and voted in any term. A commit without it
            // ensures that neither still matters. A member that has kept its data needs no such barrier, and the
            // barrier could even need its acknowledgement.
            long barrier = call.isFromMember() ? -1 : Link.await(raft.propose(Proposal.BARRIER), BARRIER_PATIENCE);
            Mark mark = raft.applied();
            Broker broker = replica.broker();
            if (broker != null && mark.index() >= barrier) {
                Lender.lend(link, mark, broker.store().checkpoints(), () -> broker.equals(replica.broker()));
            }
        } catch (IOException | StoreException failure) {
            LOG.warn("the copy for {} was broken off: {}", call.from(), failure.getMessage());
        } finally {
            endedAtNanos = System.nanoTime();
        }
    }
}
