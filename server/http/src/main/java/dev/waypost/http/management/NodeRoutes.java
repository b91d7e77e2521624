package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.named;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.MONITORING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.BrokerContext;
import dev.waypost.broker.cluster.ClusterMember;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.route.HttpRoute;
import java.lang.management.ManagementFactory;
import java.util.List;

/** Lists the nodes as RabbitMQ does. Only the leader answers, and it knows only its own process and disk. */
final class NodeRoutes {
    private final BrokerContext broker;
    private final JsonShape<ClusterMember> shape;

    NodeRoutes(BrokerContext broker) {
        this.broker = broker;
        Runtime jvm = Runtime.getRuntime();
        JsonShape<ClusterMember> process = new JsonShape<ClusterMember>()
                .text("os_pid", leader -> String.valueOf(ProcessHandle.current().pid()))
                .number("uptime", leader -> ManagementFactory.getRuntimeMXBean().getUptime())
                .number("processors", leader -> jvm.availableProcessors())
                .number("mem_used", leader -> jvm.totalMemory() - jvm.freeMemory())
                .number("mem_limit", leader -> jvm.maxMemory())
                .flag("mem_alarm", leader -> false)
                .number("disk_free", leader -> broker.freeDiskBytes())
                .number("disk_free_limit", leader -> broker.settings().minFreeDiskBytes())
                .flag("disk_free_alarm", leader -> broker.hasDiskAlarm());
        shape = ClusterRoutes.MEMBER
                .text("type", member -> "disc")
                .flag("running", member -> member.role() != ClusterMember.Role.UNREACHABLE)
                .json("partitions", member -> Json.array())
                .onlyFor(member -> member.role() == ClusterMember.Role.LEADER, process);
    }

    List<HttpRoute> routes() {
        return List.of(
                list("/api/nodes", MONITORING, "Nodes")
                        .to(call -> completedFuture(ListQuery.answer(call.query(), shape, members()))),
                single("/api/nodes/{name}", MONITORING, "A node")
                        .to(call -> completedFuture(ListQuery.answerOne(
                                call.query(),
                                shape,
                                named(members(), ClusterMember::name, "node", call.path("name"))))));
    }

    private List<ClusterMember> members() {
        return broker.membership().view().members();
    }
}
