package dev.waypost.http.management;

import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.route.Access.MONITORING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.broker.Backstage;
import dev.waypost.broker.cluster.Member;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.route.Route;
import java.lang.management.ManagementFactory;
import java.util.List;

/** Lists the nodes as RabbitMQ does. Only the leader answers, and it knows only its own process and disk. */
final class NodeRoutes {
    private final Backstage broker;
    private final Shape<Member> shape;

    NodeRoutes(Backstage broker) {
        this.broker = broker;
        Runtime jvm = Runtime.getRuntime();
        Shape<Member> process = new Shape<Member>()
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
                .flag("running", member -> member.role() != Member.Role.UNREACHABLE)
                .json("partitions", member -> Json.array())
                .onlyFor(member -> member.role() == Member.Role.LEADER, process);
    }

    List<Route> routes() {
        return List.of(
                list("/api/nodes", MONITORING, "Nodes")
                        .to(call -> completedFuture(Listing.of(call.query(), shape, members()))),
                one("/api/nodes/{name}", MONITORING, "A node")
                        .to(call -> completedFuture(Listing.one(call.query(), shape, member(call.path("name"))))));
    }

    private List<Member> members() {
        return broker.membership().view().members();
    }

    private Member member(String name) {
        return found(
                members().stream()
                        .filter(member -> member.name().equals(name))
                        .findFirst()
                        .orElse(null),
                "node",
                name);
    }
}
