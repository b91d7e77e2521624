package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.named;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;
import static dev.waypost.http.route.AccessLevel.MONITORING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.cluster.ClusterMember;
import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.broker.cluster.ResourceUsage;
import dev.waypost.engine.api.message.LogText;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.store.Store;
import dev.waypost.store.segment.Segment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows the cluster's members and shards, adds and removes nodes, adds shards, and transfers leadership. */
record ClusterRoutes(EngineAccess engine, Supplier<RateSnapshot> rates) {
    private static final JsonShape<ClusterMember> USAGE = new JsonShape<ClusterMember>()
            .number("disk_free", member -> usageOf(member).freeDiskBytes())
            .number("disk_free_limit", member -> usageOf(member).minFreeDiskBytes())
            .flag("disk_free_alarm", member -> usageOf(member).isLowOnDisk())
            .number("state_memory_used", member -> usageOf(member).stateBytes())
            .number("state_memory_limit", member -> usageOf(member).maxStateBytes())
            .flag("mem_alarm", member -> usageOf(member).isLowOnMemory());
    private static final JsonShape<ClusterMember> MEMBER = new JsonShape<ClusterMember>()
            .text("name", ClusterMember::name)
            .text("address", member -> member.address().isEmpty() ? null : member.address())
            .text("role", member -> member.role().toString())
            .number("lag", ClusterMember::lag)
            .onlyFor(
                    member -> member.maxFeatureLevel() > 0,
                    new JsonShape<ClusterMember>().number("max_feature_level", ClusterMember::maxFeatureLevel))
            .onlyFor(member -> member.usage() != null, USAGE);

    private static final Logger LOG = LoggerFactory.getLogger(ClusterRoutes.class);
    private static final Reply ACCEPTED = Reply.NO_CONTENT.withStatus(202);

    /** A new node can take longer to catch up than a client or a proxy would wait. */
    private static final int WAIT_SECONDS = 20;

    private static final ApiField<String> ADDRESS = ApiField.shortText(
                    "address", "HOST:PORT, where the other nodes reach it")
            .required();
    private static final ApiField<Integer> SHARD_COUNT =
            ApiField.integer("count", 1, Shards.MAX, "No fewer than there are").required();
    private static final ApiField<String> TO =
            ApiField.shortText("to", "The next leader; else the follower that lags least");

    List<HttpRoute> routes() {
        JsonShape<ClusterMember> node = nodeShape();
        return List.of(
                HttpRoute.get(
                                "/api/cluster",
                                MANAGEMENT,
                                "The leader, the feature level, the shards, and each node's role, lag, disk and memory")
                        .to(this::view),
                HttpRoute.put("/api/cluster/nodes/{name}", ADMINISTRATOR, "Adds a node; 202 if it is still catching up")
                        .json(ADDRESS)
                        .to(this::add),
                HttpRoute.delete("/api/cluster/nodes/{name}", ADMINISTRATOR, "Removes a node other than the leader")
                        .to(call -> answer(call, membership().remove(call.path("name")), Reply.NO_CONTENT)),
                HttpRoute.put("/api/cluster/shards", ADMINISTRATOR, "Adds shards until there are this many")
                        .json(SHARD_COUNT)
                        .to(this::addShards),
                HttpRoute.post("/api/cluster/transfer", ADMINISTRATOR, "Changes the leader")
                        .json(TO)
                        .to(this::transfer),
                list("/api/nodes", MONITORING, "Nodes")
                        .to(call -> completedFuture(ListQuery.answer(
                                call.query(), node, membership().view().members()))),
                single("/api/nodes/{name}", MONITORING, "A node")
                        .to(call ->
                                completedFuture(ListQuery.answerOne(call.query(), node, member(call.path("name"))))));
    }

    private Membership membership() {
        return engine.context().membership();
    }

    private ClusterMember member(String name) {
        return named(membership().view().members(), ClusterMember::name, "node", name);
    }

    /** A node as RabbitMQ shows it. Only the leader answers, and it knows only its own process. */
    private JsonShape<ClusterMember> nodeShape() {
        Runtime jvm = Runtime.getRuntime();
        JsonShape<ClusterMember> process = new JsonShape<ClusterMember>()
                .text("os_pid", leader -> String.valueOf(ProcessHandle.current().pid()))
                .number("uptime", leader -> ManagementFactory.getRuntimeMXBean().getUptime())
                .number("processors", leader -> jvm.availableProcessors())
                .number("mem_used", leader -> jvm.totalMemory() - jvm.freeMemory())
                .number("mem_limit", leader -> jvm.maxMemory());
        return MEMBER.text("type", member -> "disc")
                .flag("running", member -> member.role() != ClusterMember.Role.UNREACHABLE)
                .json("partitions", member -> Json.array())
                .onlyFor(member -> member.role() == ClusterMember.Role.LEADER, process);
    }

    private static ResourceUsage usageOf(ClusterMember member) {
        return requireNonNull(member.usage());
    }

    /** The nodes that have a copy of every shard. */
    static List<String> replicas(ClusterView view) {
        return view.members().stream().map(ClusterMember::name).toList();
    }

    /** With one shard it does not wait for the engine, since it has to show a cluster that cannot commit. */
    private CompletableFuture<Reply> view(ApiCall call) {
        return engine.context().shardCount() == 1
                ? completedFuture(view(List.of()))
                : engine.queues(call.caller()::maySee).thenApply(this::view);
    }

    private Reply view(List<QueueView> queues) {
        ClusterView view = membership().view();
        ObjectNode json = Json.object()
                .put("leader", view.leader())
                .put("feature_level", engine.context().featureLevel());
        json.set("nodes", Json.array(view.members(), MEMBER::render));
        json.set(
                "moves",
                Json.array(queues.stream().filter(queue -> queue.move() != null).toList(), MoveRoutes::namedMoveOf));
        Map<Integer, List<QueueView>> byShard = queues.stream().collect(Collectors.groupingBy(QueueView::shard));
        List<Integer> shards =
                IntStream.range(0, engine.context().shardCount()).boxed().toList();
        return Reply.json(json.set(
                "shards", Json.array(shards, shard -> json(shard, view, byShard.getOrDefault(shard, List.of())))));
    }

    private ObjectNode json(int shard, ClusterView view, List<QueueView> queues) {
        ObjectNode json = Json.object().put("id", shard).put("leader", view.leader());
        json.set("replicas", Json.texts(replicas(view)));
        if (engine.context().shardCount() == 1) {
            return json;
        }
        RateSnapshot now = rates.get();
        Store store = engine.context().stores().get(shard);
        return json.put("queues", queues.size())
                .put("messages", queues.stream().mapToLong(QueueView::messages).sum())
                .put(
                        "publish_rate",
                        queues.stream().mapToDouble(now::enqueuedPerSecond).sum())
                .put(
                        "journal_bytes",
                        store.segments().upTo(store.journal().releasedAddress()).stream()
                                .mapToLong(Segment::storedBytes)
                                .sum());
    }

    private CompletableFuture<Reply> addShards(ApiCall call) {
        int count = call.json().get(SHARD_COUNT);
        call.audit("up to " + count);
        return engine.context().growTo(count).thenApply(grown -> Reply.NO_CONTENT);
    }

    private CompletableFuture<Reply> add(ApiCall call) {
        String address = call.json().get(ADDRESS);
        call.audit("at " + address);
        return answer(call, membership().add(call.path("name"), address), Reply.CREATED);
    }

    private CompletableFuture<Reply> transfer(ApiCall call) {
        String to = call.json().find(TO);
        call.audit("to " + (to == null ? "any follower" : to));
        return membership().transfer(to).thenApply(begun -> ACCEPTED);
    }

    private static CompletableFuture<Reply> answer(ApiCall call, CompletableFuture<Void> change, Reply whenDone) {
        CompletableFuture<Reply> reply =
                change.thenApply(done -> whenDone).completeOnTimeout(ACCEPTED, WAIT_SECONDS, TimeUnit.SECONDS);
        var unused = reply.thenCompose(answered -> change.whenComplete((done, failure) -> {
            if (failure != null) {
                LOG.warn(
                        "The change of node {} failed: {}",
                        LogText.quote(call.path("name")),
                        LogText.quote(String.valueOf(failure.getMessage())));
            }
        }));
        return reply;
    }
}
