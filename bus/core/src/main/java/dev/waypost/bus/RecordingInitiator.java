package dev.waypost.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bus.internal.tcc.BranchId;
import dev.waypost.bus.internal.tcc.Branches;
import dev.waypost.bus.internal.tcc.SpareConnection;
import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a branch: stores its cancel message outside the caller's transaction, calls the participant, and then writes its
 * confirm message to the outbox inside the transaction.
 */
final class RecordingInitiator implements Initiator {
    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);

    private final Publisher publisher;
    private final Storage main;
    private final Map<Storage, SpareConnection> spares = new HashMap<>();

    RecordingInitiator(Publisher publisher, Storage main) {
        this.publisher = publisher;
        this.main = main;
        main.databases().opened().forEach(this::spareOf);
    }

    private synchronized SpareConnection spareOf(Storage storage) {
        return spares.computeIfAbsent(storage, absent -> {
            try {
                return new SpareConnection(storage.pool());
            } catch (SQLException e) {
                throw new BusException("The initiator cannot set a connection aside", e);
            }
        });
    }

    @Override
    public <R extends @Nullable Object, E extends Exception> R branch(
            String participant, Duration timeout, Call<R, E> call) throws E {
        if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw new IllegalArgumentException("A branch's time-out must be 1 s to 1 day, not " + timeout);
        }
        var id = BranchId.create(participant, timeout);
        var transaction = main.transactions().current();
        if (transaction == null) {
            throw new IllegalStateException("A branch needs a transaction, whose commit confirms it");
        }
        var storage = main.databases().at(transaction.connection());
        var branches = new Branches(storage.database(), storage.inbox());
        var branch = new OpenBranch(id, Deadline.in(timeout), transaction, branches, storage);
        var confirm = pack(id.confirmTopic(), id);
        branch.enlist();
        record(storage, branches, id, timeout);
        R result;
        try {
            result = call.call(id.toString());
        } catch (Throwable e) {
            storage.canceller().giveUp(id);
            throw e;
        }
        branch.tried(confirm);
        return result;
    }

    private void record(Storage storage, Branches branches, BranchId id, Duration timeout) {
        var cancel = pack(id.cancelTopic(), id);
        try {
            storage.database()
                    .on(spareOf(storage))
                    .withConnection(connection -> branches.record(connection, id, cancel, timeout));
        } catch (SQLException e) {
            throw new BusException("Cannot record a branch for " + id.participant(), e);
        }
    }

    private Envelope pack(String topic, BranchId id) {
        var packed = new ArrayList<Envelope>();
        publisher.intercept(Message.of(topic, id.toString().getBytes(UTF_8)), null, packed::add);
        if (packed.isEmpty()) {
            throw new BusException("An interceptor has dropped the message on " + topic);
        }
        // No fail-over: another zone's guard may have its own database, where it would find no try for the cancel.
        return packed.get(0).without(Headers.FAIL_OVER);
    }

    synchronized void close() {
        spares.values().forEach(SpareConnection::close);
    }
}
