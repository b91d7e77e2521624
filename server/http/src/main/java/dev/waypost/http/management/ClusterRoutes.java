package dev.waypost.http.management;

import static dev.waypost.http.route.Access.ADMINISTRATOR;
import static dev.waypost.http.route.Access.MANAGEMENT;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.cluster.ClusterView;
import dev.waypost.broker.cluster.Member;
import dev.waypost.broker.cluster.Membership;
import dev.waypost.engine.field.Printable;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows the cluster's members, adds and removes nodes, and transfers leadership. */
final class ClusterRoutes {
    static final Shape<Member> MEMBER = new Shape<Member>()
            .text("name", Member::name)
            .text("address", member -> member.address().isEmpty() ? null : member.address())
            .text("role", member -> member.role().toString())
            .number("lag", Member::lag);

    private static final Logger LOG = LoggerFactory.getLogger(ClusterRoutes.class);
    private static final Reply UNDER_WAY = Reply.NO_CONTENT.withStatus(202);

    /** A new node can take longer to catch up than a client or a proxy would wait. */
    private static final int PATIENCE_SECONDS = 20;

    private static final Field<String> ADDRESS = Field.shortText("address", "HOST:PORT, where the other nodes reach it")
            .required();
    private static final Field<String> TO = Field.shortText("to", "The next leader; else the follower that lags least");

    private final Membership membership;

    ClusterRoutes(Membership membership) {
        this.membership = membership;
    }

    List<Route> routes() {
        return List.of(
                Route.get("/api/cluster", MANAGEMENT, "The leader, and each node's role and lag")
                        .to(call -> completedFuture(view())),
                Route.put("/api/cluster/nodes/{name}", ADMINISTRATOR, "Adds a node; 202 if it is still catching up")
                        .json(ADDRESS)
                        .to(this::add),
                Route.delete("/api/cluster/nodes/{name}", ADMINISTRATOR, "Removes a node other than the leader")
                        .to(call -> answer(call, membership.remove(call.path("name")), Reply.NO_CONTENT)),
                Route.post("/api/cluster/transfer", ADMINISTRATOR, "Changes the leader, which closes all connections")
                        .json(TO)
                        .to(this::transfer));
    }

    private Reply view() {
        ClusterView view = membership.view();
        return Reply.json(
                Json.object().put("leader", view.leader()).set("nodes", Json.array(view.members(), MEMBER::render)));
    }

    private CompletableFuture<Reply> add(Call call) {
        String address = call.json().get(ADDRESS);
        call.audit("at " + address);
        return answer(call, membership.add(call.path("name"), address), Reply.CREATED);
    }

    private CompletableFuture<Reply> transfer(Call call) {
        String to = call.json().find(TO);
        // The audit log is written with the reply, and the change of leader may close this server before that.
        LOG.info(
                "User {} asks for a change of leader, to {}",
                Printable.quote(call.caller().name()),
                to == null ? "any follower" : Printable.quote(to));
        return membership.transfer(to).thenApply(begun -> UNDER_WAY);
    }

    private static CompletableFuture<Reply> answer(Call call, CompletableFuture<Void> change, Reply whenDone) {
        CompletableFuture<Reply> reply =
                change.thenApply(done -> whenDone).completeOnTimeout(UNDER_WAY, PATIENCE_SECONDS, TimeUnit.SECONDS);
        var unused = reply.thenCompose(answered -> change.whenComplete((done, failure) -> {
            if (failure != null) {
                LOG.warn(
                        "The change of node {} failed: {}",
                        Printable.quote(call.path("name")),
                        Printable.quote(String.valueOf(failure.getMessage())));
            }
        }));
        return reply;
    }
}
