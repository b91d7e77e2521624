package dev.waypost.http.bridge;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.BrokerContext;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.LocalClients;
import dev.waypost.broker.LocalConnection;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.admin.Views;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.engine.api.view.StateMemoryView;
import dev.waypost.http.resource.VhostBinding;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpError;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How routes reach the engines that lead on this node, which in a cluster comes and goes. Futures complete on the HTTP
 * workers, so that sorting and rendering never hold up the broker's own threads. Lists are sorted by virtual host, then
 * by name.
 */
public final class EngineAccess {
    private static final ConnectionOrigin ORIGIN = ConnectionOrigin.inProcess("HTTP", "HTTP API");

    private final BrokerSettings settings;
    private final AtomicReference<@Nullable BrokerContext> attached = new AtomicReference<>();
    private final Executor workers;
    private final Executor blocking;
    private final SharedScan<List<QueueView>> queues = new SharedScan<>(this::scanQueues);
    private final SharedScan<List<ExchangeView>> exchanges = new SharedScan<>(this::scanExchanges);
    private final SharedScan<List<VhostBinding>> bindings =
            new SharedScan<>(() -> inEachHost(Shards.METADATA, Views::bindings, VhostBinding::all));
    private final SharedScan<List<ConnectionView>> connections = new SharedScan<>(this::scanConnections);

    public EngineAccess(BrokerSettings settings, Executor workers, Executor blocking) {
        this.settings = settings;
        this.workers = workers;
        this.blocking = blocking;
    }

    /** Sends everything to this broker, until it stops. */
    public void attach(BrokerContext context) {
        attached.set(context);
        context.whenStopped(() -> attached.compareAndSet(context, null));
    }

    public @Nullable BrokerContext attached() {
        return attached.get();
    }

    /** Throws an {@link HttpError} if no broker is attached. */
    public BrokerContext context() {
        BrokerContext context = attached();
        if (context == null) {
            throw HttpError.unavailable("the broker has stopped");
        }
        return context;
    }

    public BrokerSettings settings() {
        return settings;
    }

    public Executor workers() {
        return workers;
    }

    /**
     * Asks the shard that has the metadata, and only some of the messages. The work runs on its engine's thread: it
     * must be short, and throw nothing but a refusal.
     */
    public <T> CompletableFuture<T> ask(Function<AdminApi, T> work) {
        return ask(Shards.METADATA, work);
    }

    public <T> CompletableFuture<T> ask(int shard, Function<AdminApi, T> work) {
        return onWorker(completedFuture(work).thenCompose(same -> context().ask(shard, work)));
    }

    /** The answers are in order of shard. */
    public <T> CompletableFuture<List<T>> askEach(Function<AdminApi, T> work) {
        return ofEachShard(shard -> ask(shard, work));
    }

    /** Refuses a message's headers if they are nested deeper than max-header-nesting. */
    public void checkNesting(FieldTable headers) {
        FieldTable.check(ByteBuffer.wrap(headers.bytes()), settings.maxHeaderNesting());
    }

    /** For administrators' slow or blocking work. Such tasks run one at a time, on their own thread. */
    public <T> CompletableFuture<T> runBlocking(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, blocking);
    }

    /** Sends one request to the engine as the caller, in the call's virtual host. */
    public CompletableFuture<Event> request(ApiCall call, Request request) {
        return asCaller(call, connection -> connection.call(request));
    }

    /** Opens a connection as the caller to the call's virtual host, and closes it when the work has completed. */
    public <T> CompletableFuture<T> asCaller(ApiCall call, Function<LocalConnection, CompletableFuture<T>> work) {
        return asCaller(context().clients(), call, work);
    }

    <T> CompletableFuture<T> asCaller(
            LocalClients clients, ApiCall call, Function<LocalConnection, CompletableFuture<T>> work) {
        call.caller().requireUse(call.virtualHost());
        LocalConnection connection = clients.connect(
                new Request.Connect(call.caller().name(), call.virtualHost(), false, ORIGIN, false), event -> {});
        return onWorker(
                completedFuture(connection).thenCompose(work).whenComplete((result, failure) -> connection.close()));
    }

    /** Opens a connection that skips permission checks. */
    public LocalConnection connectTrusted(String user, String host) {
        return context().clients().connect(new Request.Connect(user, host, false, ORIGIN, true), event -> {});
    }

    public CompletableFuture<List<HostView>> hosts(Predicate<String> which) {
        return askEach(admin -> admin.views().hosts())
                .thenApply(parts -> MergedViews.sum(parts, HostView::id, HostView::plus).stream()
                        .filter(host -> which.test(host.name()))
                        .sorted(Comparator.comparing(HostView::name))
                        .toList());
    }

    public CompletableFuture<List<QueueView>> queues(Predicate<String> hosts) {
        return filtered(queues, queue -> hosts.test(queue.host()));
    }

    public CompletableFuture<Optional<QueueView>> queue(String host, String name) {
        return askEach(admin -> withDeadQueue(admin.views(), host, name))
                .thenApply(parts -> MergedViews.queues(parts).stream()
                        .filter(queue -> queue.name().equals(name))
                        .findAny());
    }

    public CompletableFuture<Optional<ExchangeView>> exchange(String host, String name) {
        return askEach(admin -> Optional.ofNullable(admin.views().findExchange(host, name)))
                .thenApply(parts -> parts.stream().flatMap(Optional::stream).reduce(ExchangeView::plus));
    }

    /** Those that the engines have raised, oldest first. */
    public CompletableFuture<List<Alarm>> alarms() {
        return askEach(admin -> admin.alarms().all())
                .thenApply(parts -> parts.stream()
                        .flatMap(List::stream)
                        .sorted(Comparator.comparingLong(Alarm::id))
                        .toList());
    }

    public CompletableFuture<StateMemoryView> stateMemory() {
        return askEach(admin -> admin.hosts().memoryUsage())
                .thenApply(parts -> parts.stream().reduce(StateMemoryView::plus).orElseThrow());
    }

    public CompletableFuture<List<ExchangeView>> exchanges(Predicate<String> hosts) {
        return filtered(exchanges, exchange -> hosts.test(exchange.host()));
    }

    /** Without the default exchange's implicit bindings. */
    public CompletableFuture<List<VhostBinding>> bindings(Predicate<String> hosts) {
        return filtered(bindings, binding -> hosts.test(binding.host()));
    }

    /** Oldest first. */
    public CompletableFuture<List<ConnectionView>> connections() {
        return onWorker(connections.next());
    }

    public CompletableFuture<List<Policy>> policies(Predicate<String> hosts) {
        return ask(admin -> admin.policies().all())
                .thenApply(all -> all.stream()
                        .filter(policy -> hosts.test(policy.host()))
                        .sorted(Comparator.comparing(Policy::host).thenComparing(Policy::name))
                        .toList());
    }

    public CompletableFuture<List<Webhook>> webhooks(Predicate<Webhook> which) {
        return ask(admin -> admin.webhooks().all())
                .thenApply(all -> all.stream()
                        .filter(which)
                        .sorted(Comparator.comparing(Webhook::host).thenComparing(Webhook::name))
                        .toList());
    }

    private <T> CompletableFuture<List<T>> filtered(SharedScan<List<T>> scan, Predicate<T> wanted) {
        return onWorker(scan.next())
                .thenApply(all -> all.stream().filter(wanted).toList());
    }

    private static List<QueueView> withDeadQueue(Views views, String host, String name) {
        QueueView queue = views.findQueue(host, name);
        QueueView.DeadQueue dead = queue == null ? null : queue.deadQueue();
        return Stream.of(queue, dead == null ? null : views.findQueue(host, dead.name()))
                .filter(Objects::nonNull)
                .toList();
    }

    private CompletableFuture<List<QueueView>> scanQueues() {
        return ofEachShard(shard -> scanQueues(shard, 0, new ArrayList<>()))
                .thenApply(parts -> MergedViews.queues(parts).stream()
                        .sorted(Comparator.comparing(QueueView::host).thenComparing(QueueView::name))
                        .toList());
    }

    /** Scans in slices, so that the engine serves its clients in between. */
    private CompletableFuture<List<QueueView>> scanQueues(int shard, long fromId, List<QueueView> found) {
        return ask(shard, admin -> admin.views().queuesFrom(fromId)).thenCompose(slice -> {
            found.addAll(slice);
            return slice.isEmpty()
                    ? completedFuture(found)
                    : scanQueues(shard, slice.get(slice.size() - 1).id() + 1, found);
        });
    }

    private CompletableFuture<List<ExchangeView>> scanExchanges() {
        return ofEachShard(shard -> inEachHost(shard, Views::exchanges, (host, views) -> views))
                .thenApply(parts -> MergedViews.sum(
                                parts,
                                exchange -> List.of(
                                        exchange.host(), exchange.declaration().name()),
                                ExchangeView::plus)
                        .stream()
                        .sorted(Comparator.comparing(ExchangeView::host)
                                .thenComparing(
                                        exchange -> exchange.declaration().name()))
                        .toList());
    }

    private CompletableFuture<List<ConnectionView>> scanConnections() {
        return ofEachShard(shard ->
                        ask(shard, admin -> admin.views().connections()).thenApply(Supplier::get))
                .thenApply(parts -> MergedViews.sum(parts, ConnectionView::id, ConnectionView::plus));
    }

    private <T> CompletableFuture<List<T>> ofEachShard(IntFunction<CompletableFuture<T>> query) {
        return completedFuture(query)
                .thenCompose(same -> all(IntStream.range(0, context().shardCount())
                        .mapToObj(query)
                        .toList()));
    }

    /** Queries each virtual host separately. A host that has been deleted meanwhile counts as empty. */
    private <V, T> CompletableFuture<List<T>> inEachHost(
            int shard,
            BiFunction<Views, String, Supplier<List<V>>> view,
            BiFunction<String, List<V>, List<T>> convert) {
        return ask(shard, admin -> admin.hosts().names()).thenCompose(names -> {
            List<CompletableFuture<List<T>>> parts = names.stream()
                    .sorted()
                    .map(host -> this.<Supplier<List<V>>>ask(
                                    shard,
                                    admin -> admin.hosts().exists(host) ? view.apply(admin.views(), host) : List::of)
                            .thenApply(views -> convert.apply(host, views.get())))
                    .toList();
            return all(parts)
                    .thenApply(lists -> lists.stream().flatMap(List::stream).toList());
        });
    }

    private static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> parts) {
        return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> parts.stream().map(CompletableFuture::join).toList());
    }

    private <T> CompletableFuture<T> onWorker(CompletableFuture<T> answer) {
        return answer.whenCompleteAsync((result, failure) -> {}, workers);
    }
}
