package dev.waypost.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bus.internal.ledger.MessageLists;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.zone.BrokerGroups;
import dev.waypost.bus.internal.zone.Member;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Answers from the transport, the groups and the tables. */
final class BusMonitor implements Monitor {
    private static final int MAX_MESSAGES = 1000;

    private final Parts parts;
    private final BrokerGroups transport;
    private final Map<String, String> origin;
    private final Collection<Group> groups;

    BusMonitor(Parts parts, BrokerGroups transport, Map<String, String> origin, Collection<Group> groups) {
        this.parts = parts;
        this.transport = transport;
        this.origin = origin;
        this.groups = groups;
    }

    @Override
    public BrokerState broker() {
        return state(transport.statusFor(new Envelope("", "", origin, new byte[0])));
    }

    @Override
    public List<BrokerGroupState> brokerGroups() {
        return transport.members().stream()
                .map(member -> {
                    var group = member.group();
                    return new BrokerGroupState(
                            group.name(), group.zone(), group.draining(), state(member), member.missingQueues());
                })
                .toList();
    }

    private static BrokerState state(Member member) {
        var status = member.status();
        return status.connected()
                ? new BrokerState(
                        true, status.address(), status.product(), member.doubt().orElse(null))
                : state(status);
    }

    private static BrokerState state(BrokerStatus status) {
        return new BrokerState(status.connected(), status.address(), status.product(), status.problem());
    }

    @Override
    public List<SubscriptionState> subscriptions() {
        return groups.stream().flatMap(group -> group.states().stream()).toList();
    }

    @Override
    public void pause(String name) {
        setPaused(name, true);
    }

    @Override
    public void resume(String name) {
        setPaused(name, false);
    }

    private void setPaused(String name, boolean paused) {
        boolean found = false;
        for (var group : groups) {
            found |= group.setPaused(name, paused);
        }
        if (!found) {
            throw new IllegalArgumentException("This instance has no subscription or group '" + name + "'");
        }
    }

    @Override
    public List<Binding> unhandledBindings() {
        var stored = withStorage(
                "Cannot read the bindings",
                List.<Binding>of(),
                storage -> storage.bindings().all().entrySet().stream()
                        .filter(row -> !row.getValue())
                        .map(row -> GroupBindings.binding(row.getKey()))
                        .toList());
        return Stream.concat(
                        stored.stream(), groups.stream().flatMap(group -> group.bindings().unclaimedTopics().stream()))
                .distinct()
                .toList();
    }

    @Override
    public Backlog backlog() {
        return withStorage("Cannot read the bus's tables", new Backlog(0, 0, Duration.ZERO, 0, 0), storage -> {
            var it = new MessageLists(storage.database()).counts();
            return new Backlog(it.waiting(), it.stuck(), it.oldest(), it.failed(), it.heldKeys());
        });
    }

    @Override
    public List<Entry> search(Search search, int limit) {
        Checks.range("limit", limit, 1, MAX_MESSAGES);
        return withStorage(
                "Cannot read the bus's tables",
                List.of(),
                storage -> new MessageLists(storage.database())
                        .list(search.list, search.criteria(parts.convention()), limit).stream()
                                .map(listed -> entry(search.list, listed))
                                .toList());
    }

    private Entry entry(MessageLists.Kind list, MessageLists.Listed it) {
        var envelope = it.envelope();
        return new Entry(
                refPrefix(list) + it.id(),
                envelope.id(),
                parts.convention().topic(envelope.topic()),
                it.group(),
                envelope.header(Headers.ORDER_KEY),
                envelope.ownHeaders(),
                new String(envelope.body(), UTF_8),
                it.payloadBytes(),
                it.time(),
                it.attempts(),
                it.error(),
                it.holdsKey());
    }

    @Override
    public int retryAll(Collection<String> refs) {
        Checks.range("number of messages", refs.size(), 0, MAX_MESSAGES);
        return withStorage("Cannot retry", 0, storage -> {
            int count = 0;
            for (long id : ids(MessageLists.Kind.WAITING, refs)) {
                count += storage.outbox().retry(id) ? 1 : 0;
            }
            return count + failures(storage).retry(ids(MessageLists.Kind.FAILED, refs));
        });
    }

    @Override
    public int discardAll(Collection<String> refs) {
        Checks.range("number of messages", refs.size(), 0, MAX_MESSAGES);
        return withStorage("Cannot discard", 0, storage -> {
            int count = 0;
            for (long id : ids(MessageLists.Kind.WAITING, refs)) {
                count += storage.outbox().discard(id) ? 1 : 0;
            }
            return count + failures(storage).discard(ids(MessageLists.Kind.FAILED, refs));
        });
    }

    private FailedMessages failures(Storage storage) {
        return new FailedMessages(storage, transport, parts.convention());
    }

    private static String refPrefix(MessageLists.Kind list) {
        return list.name().toLowerCase(Locale.ROOT) + "-";
    }

    /** It passes over what is no ref into that list. */
    private static List<Long> ids(MessageLists.Kind list, Collection<String> refs) {
        String prefix = refPrefix(list);
        return refs.stream()
                .filter(ref -> ref.matches(prefix + "[0-9]{1,19}"))
                .map(ref -> new BigInteger(ref.substring(prefix.length())))
                .filter(id -> id.bitLength() < Long.SIZE)
                .map(BigInteger::longValue)
                .distinct()
                .toList();
    }

    @Override
    public void listen(Consumer<Event> listener) {
        parts.events().listen(listener);
    }

    private interface Query<T> {
        T ask(Storage storage) throws SQLException, IOException;
    }

    private <T> T withStorage(String failure, T without, Query<T> query) {
        try {
            return parts.storage() == null ? without : query.ask(parts.storage());
        } catch (SQLException | IOException e) {
            throw new BusException(failure, e);
        }
    }
}
