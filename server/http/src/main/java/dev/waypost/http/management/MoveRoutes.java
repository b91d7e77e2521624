package dev.waypost.http.management;

import static dev.waypost.http.route.AccessLevel.ADMINISTRATOR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.shard.QueueMove;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Moves queues between shards, and proposes such moves. */
record MoveRoutes(EngineAccess engine, Supplier<RateSnapshot> rates) {
    private static final ApiField<Integer> SHARD =
            ApiField.integer("shard", 0, Shards.MAX - 1, "Where it is to go").required();

    List<HttpRoute> routes() {
        return List.of(
                HttpRoute.post(
                                "/api/queues/{vhost}/{name}/move",
                                ADMINISTRATOR,
                                "Begins to move a queue, and those that belong with it, to another shard")
                        .json(SHARD)
                        .to(this::move),
                HttpRoute.get("/api/cluster/rebalance", ADMINISTRATOR, "Proposes moves that even out the shards' loads")
                        .to(this::propose));
    }

    static JsonNode moveOf(QueueView queue) {
        QueueMove move = queue.move();
        return move == null
                ? NullNode.getInstance()
                : Json.object()
                        .put("from", move.source())
                        .put("to", move.target())
                        .put("phase", move.phase().name().toLowerCase(Locale.ROOT))
                        .put("copied", move.isUnderWay() ? Long.valueOf(queue.copiedCount()) : null);
    }

    static JsonNode namedMoveOf(QueueView queue) {
        return named(queue).put("messages", queue.messages()).setAll((ObjectNode) moveOf(queue));
    }

    private CompletableFuture<Reply> move(ApiCall call) {
        int shard = call.json().get(SHARD);
        call.audit("to shard " + shard);
        return engine.ask(admin -> admin.shards().move(call.virtualHost(), call.path("name"), shard))
                .thenApply(names -> Reply.json(Json.object().set("queues", Json.texts(names)))
                        .withStatus(202));
    }

    private CompletableFuture<Reply> propose(ApiCall call) {
        return engine.queues(host -> true).thenApply(queues -> {
            List<RebalancePlan.Move> moves = new RebalancePlan(
                            queues,
                            rates.get()::enqueuedPerSecond,
                            engine.context().shardCount())
                    .moves();
            return Reply.json(Json.object().set("moves", Json.array(moves, MoveRoutes::json)));
        });
    }

    private static JsonNode json(RebalancePlan.Move move) {
        List<QueueView> group = move.group();
        return named(group.get(0))
                .put("from", group.get(0).shard())
                .put("to", move.target())
                .put("messages", group.stream().mapToLong(QueueView::messages).sum())
                .set("queues", Json.texts(group.stream().map(QueueView::name).toList()));
    }

    private static ObjectNode named(QueueView queue) {
        return Json.object().put("vhost", queue.host()).put("name", queue.name());
    }
}
