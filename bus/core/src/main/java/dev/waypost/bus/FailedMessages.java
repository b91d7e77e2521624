package dev.waypost.bus;

import dev.waypost.bus.internal.ledger.Failure;
import dev.waypost.bus.internal.outbox.Row;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.zone.BrokerGroups;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Retries and discards failed messages, in the table that lists them and in the dead queues that hold them. */
record FailedMessages(Storage storage, BrokerGroups transport, Convention convention) {
    private record Place(String deadQueue, String brokerGroup) {}

    int retry(Collection<Long> ids) throws SQLException, IOException {
        return settle(ids, true);
    }

    int discard(Collection<Long> ids) throws SQLException, IOException {
        return settle(ids, false);
    }

    private int settle(Collection<Long> ids, boolean retry) throws SQLException, IOException {
        int count = 0;
        var dead = new LinkedHashMap<Place, Map<Long, Failure>>();
        for (var failure : storage.failed().find(ids)) {
            String deadQueue = failure.deadQueue();
            if (deadQueue == null) {
                count += storage.database().inTransaction(connection -> settleUnsent(connection, failure.id(), retry));
            } else {
                dead.computeIfAbsent(new Place(deadQueue, failure.brokerGroup()), place -> new LinkedHashMap<>())
                        .put(failure.id(), failure);
            }
        }
        for (var entry : dead.entrySet()) {
            count += new Pass(entry.getKey(), entry.getValue(), retry).run();
        }
        return count;
    }

    /** A retried message joins the outbox behind its key's present rows, and keeps the application that wrote it. */
    private int settleUnsent(Connection connection, long id, boolean retry) throws SQLException {
        if (storage.failed().lock(connection, List.of(id)).isEmpty()) {
            return 0;
        }
        if (retry) {
            var row = Row.of(storage.failed().message(connection, id).orElseThrow());
            storage.outbox().writeForRelay(connection, row);
            storage.failed().passOwnerOn(connection, id, row.id());
        }
        storage.failed().remove(connection, id);
        return 1;
    }

    /** One scan of a dead queue. It handles the wanted letters in queue order, the order in which they failed. */
    private final class Pass {
        private final Place place;
        private final Map<Long, Failure> wanted;
        private final boolean retry;
        private final Map<String, DeadQueue> deadQueues;
        private final Map<Long, Integer> copiesSeen = new HashMap<>();
        private final Set<Long> ofOtherBrokers = new HashSet<>();
        private int count;
        private @Nullable IOException trouble;

        Pass(Place place, Map<Long, Failure> wanted, boolean retry) {
            this.place = place;
            this.wanted = wanted;
            this.retry = retry;
            this.deadQueues = transport.deadQueues(place.deadQueue(), convention.topicPrefix());
        }

        /** If the broker fails halfway, what it has done so far is committed all the same. */
        int run() throws SQLException, IOException {
            for (var failure : wanted.values()) {
                if (!storage.application().maySendFor(failure.application())) {
                    ofOtherBrokers.add(failure.id());
                }
            }
            storage.database().inTransaction(connection -> {
                storage.failed().takeTurnAt(connection, place.deadQueue());
                wanted.keySet().retainAll(storage.failed().lock(connection, wanted.keySet()));
                try {
                    settleAll(connection);
                } catch (IOException e) {
                    trouble = e;
                }
                return count;
            });
            if (trouble != null) {
                throw trouble;
            }
            return count;
        }

        private void settleAll(Connection connection) throws SQLException, IOException {
            var deadQueue = deadQueues.get(place.brokerGroup());
            boolean exists = deadQueue != null && deadQueue.size().isPresent();
            if (deadQueue != null && exists) {
                lookThrough(connection, deadQueue);
            }
            for (var failure : wanted.values()) {
                if (copiesSeen.containsKey(failure.id())) {
                    continue;
                }
                if (ofOtherBrokers.contains(failure.id())) {
                    throw new IOException(
                            "Message " + failure.envelope().id() + " is on the broker of another application ("
                                    + failure.application() + "), so retry or discard it from there");
                }
                // The dead letter was removed on the broker, or a policy has sent it elsewhere.
                var recorded = retry ? storage.failed().message(connection, failure.id()) : Optional.<Envelope>empty();
                if (recorded.isPresent()) {
                    resend(
                            recorded.get(),
                            failure.queue(),
                            deadQueue == null ? deadQueues.values() : List.of(deadQueue));
                } else if (retry && !exists) {
                    throw new IOException("Message " + failure.envelope().id() + " cannot be found: the broker group "
                            + place.brokerGroup() + " has no queue " + place.deadQueue());
                }
                storage.failed().remove(connection, failure.id());
                count += !retry || recorded.isPresent() ? 1 : 0;
            }
        }

        private void lookThrough(Connection connection, DeadQueue deadQueue) throws SQLException, IOException {
            long left = wanted.values().stream().mapToLong(Failure::copies).sum();
            // Retried messages can be dead-lettered again during the scan, and must not be taken for further copies.
            long unread = deadQueue.size().orElse(0);
            try (var reader = deadQueue.read()) {
                while (left > 0 && unread-- > 0) {
                    var letter = reader.next();
                    if (letter == null) {
                        checkNoneHidden(reader);
                        return;
                    }
                    var failure = wanted.get(Failure.idOf(letter.envelope(), place.deadQueue()));
                    if (failure != null) {
                        settle(connection, failure, letter);
                        left--;
                    }
                }
            }
        }

        private void checkNoneHidden(DeadQueue.Reader reader) throws IOException {
            if (!copiesSeen.keySet().containsAll(wanted.keySet()) && !reader.hasShownAll()) {
                throw new IOException("The broker shows only some letters of " + place.deadQueue()
                        + ". Retry or discard the older ones of the same key first");
            }
        }

        private void settle(Connection connection, Failure failure, DeadQueue.Letter letter)
                throws SQLException, IOException {
            if (retry) {
                letter.retry(failure.queue());
            } else {
                letter.discard();
            }
            if (copiesSeen.merge(failure.id(), 1, Integer::sum) == 1) {
                storage.failed().remove(connection, failure.id());
                count++;
            }
        }

        private void resend(Envelope envelope, String queue, Collection<DeadQueue> ways) throws IOException {
            var failure = new IOException("There is no broker");
            for (var way : ways) {
                try {
                    way.resend(envelope, queue);
                    return;
                } catch (IOException e) {
                    failure = e;
                }
            }
            throw failure;
        }
    }
}
