package dev.waypost.bus.internal.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bus.Binding;
import dev.waypost.bus.BusException;
import dev.waypost.bus.Event;
import dev.waypost.bus.Monitor;
import dev.waypost.bus.Monitor.SubscriptionState;
import dev.waypost.bus.Search;
import dev.waypost.bus.internal.codec.WireConvention;
import dev.waypost.bus.internal.consume.ConsumerGroup;
import dev.waypost.bus.internal.consume.GroupBindings;
import dev.waypost.bus.internal.input.ArgumentChecks;
import dev.waypost.bus.internal.publish.EventDispatcher;
import dev.waypost.bus.internal.store.Store;
import dev.waypost.bus.internal.store.StoreRegistry;
import dev.waypost.bus.internal.store.history.MessageLists;
import dev.waypost.bus.internal.store.history.SearchCriteria;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.zone.BrokerGroupClient;
import dev.waypost.bus.internal.transport.zone.MultiBrokerTransport;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Implements {@link Monitor} by asking the transport, this instance's groups, and the tables of every database. */
public final class DefaultMonitor implements Monitor {
    private static final int MAX_MESSAGES = 1000;

    private final WireConvention convention;
    private final MultiBrokerTransport transport;
    private final @Nullable StoreRegistry stores;
    private final EventDispatcher events;
    private final Map<String, String> zoneHeaders;
    private final Collection<ConsumerGroup> groups;
    private final BiFunction<Search, WireConvention, SearchCriteria> criteriaOf;

    public DefaultMonitor(
            WireConvention convention,
            MultiBrokerTransport transport,
            @Nullable StoreRegistry stores,
            EventDispatcher events,
            Map<String, String> zoneHeaders,
            Collection<ConsumerGroup> groups,
            BiFunction<Search, WireConvention, SearchCriteria> criteriaOf) {
        this.convention = convention;
        this.transport = transport;
        this.stores = stores;
        this.events = events;
        this.zoneHeaders = zoneHeaders;
        this.groups = groups;
        this.criteriaOf = criteriaOf;
    }

    @Override
    public BrokerState broker() {
        return state(transport.statusFor(new Envelope("", "", zoneHeaders, new byte[0])));
    }

    @Override
    public List<BrokerGroupState> brokerGroups() {
        return transport.clients().stream()
                .map(client -> {
                    var group = client.group();
                    return new BrokerGroupState(
                            group.name(), group.zone(), group.draining(), state(client), client.missingQueues());
                })
                .toList();
    }

    private static BrokerState state(BrokerGroupClient client) {
        var status = client.status();
        return status.connected()
                ? new BrokerState(
                        true,
                        status.address(),
                        status.product(),
                        client.whyUnverified().orElse(null))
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
        var stored = new ArrayList<Binding>();
        try {
            if (stores != null) {
                stores.main().bindings().all().forEach((row, handled) -> {
                    if (!handled) {
                        stored.add(GroupBindings.binding(row));
                    }
                });
            }
        } catch (SQLException e) {
            throw new BusException("Cannot read the bindings", e);
        }
        return Stream.concat(
                        stored.stream(), groups.stream().flatMap(group -> group.bindings().unclaimedTopics().stream()))
                .distinct()
                .toList();
    }

    @Override
    public Backlog backlog() {
        var all = queryEachStore("Cannot read the bus's tables", store -> new MessageLists(store.database()).counts());
        return new Backlog(
                all.stream().mapToLong(MessageLists.Counts::waiting).sum(),
                all.stream().mapToLong(MessageLists.Counts::stuck).sum(),
                all.stream()
                        .map(MessageLists.Counts::oldest)
                        .max(Duration::compareTo)
                        .orElse(Duration.ZERO),
                all.stream().mapToLong(MessageLists.Counts::failed).sum(),
                all.stream().mapToLong(MessageLists.Counts::heldKeys).sum());
    }

    @Override
    public List<Entry> search(Search search, int limit) {
        ArgumentChecks.range("limit", limit, 1, MAX_MESSAGES);
        var criteria = criteriaOf.apply(search, convention);
        var oldestFirst = Comparator.comparing(Entry::time);
        var order = criteria.list() == MessageLists.Kind.WAITING ? oldestFirst : oldestFirst.reversed();
        // Cut back after each database, so that memory does not grow with the number of tenants.
        var found = new ArrayList<Entry>();
        queryEachStore("Cannot read the bus's tables", store -> {
            new MessageLists(store.database())
                    .list(criteria, limit)
                    .forEach(it -> found.add(entry(criteria.list(), it)));
            found.sort(order);
            found.subList(Math.min(limit, found.size()), found.size()).clear();
            return found;
        });
        return List.copyOf(found);
    }

    private Entry entry(MessageLists.Kind list, MessageLists.ListedRow it) {
        var envelope = it.envelope();
        return new Entry(
                refPrefix(list) + it.id(),
                envelope.id(),
                convention.topic(envelope.topic()),
                it.group(),
                envelope.header(Headers.ORDER_KEY),
                envelope.applicationHeaders(),
                new String(envelope.body(), UTF_8),
                it.payloadBytes(),
                it.time(),
                it.attempts(),
                it.error(),
                it.holdsKey());
    }

    @Override
    public int retryAll(Collection<String> refs) {
        ArgumentChecks.range("number of messages", refs.size(), 0, MAX_MESSAGES);
        return sumOverStores("Cannot retry", store -> {
            int count = 0;
            for (long id : ids(MessageLists.Kind.WAITING, refs)) {
                count += store.outbox().retry(id) ? 1 : 0;
            }
            return count + failures(store).retry(ids(MessageLists.Kind.FAILED, refs));
        });
    }

    @Override
    public int discardAll(Collection<String> refs) {
        ArgumentChecks.range("number of messages", refs.size(), 0, MAX_MESSAGES);
        return sumOverStores("Cannot discard", store -> {
            int count = 0;
            for (long id : ids(MessageLists.Kind.WAITING, refs)) {
                count += store.outbox().discard(id) ? 1 : 0;
            }
            return count + failures(store).discard(ids(MessageLists.Kind.FAILED, refs));
        });
    }

    private FailedMessageActions failures(Store store) {
        return new FailedMessageActions(store, transport, convention);
    }

    private static String refPrefix(MessageLists.Kind list) {
        return list.name().toLowerCase(Locale.ROOT) + "-";
    }

    /** The row ids in the refs into that list. Other refs, and malformed ones, are skipped. */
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
        events.listen(listener);
    }

    private interface Query<T> {
        T ask(Store store) throws SQLException, IOException;
    }

    /** The ids in refs are random, so a ref finds its message in whichever database has it. */
    private int sumOverStores(String failure, Query<Integer> query) {
        return queryEachStore(failure, query).stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    private <T> List<T> queryEachStore(String failure, Query<T> query) {
        var answers = new ArrayList<T>();
        try {
            for (var store : stores == null ? List.<Store>of() : stores.all()) {
                answers.add(query.ask(store));
            }
        } catch (SQLException | IOException e) {
            throw new BusException(failure, e);
        }
        return answers;
    }
}
