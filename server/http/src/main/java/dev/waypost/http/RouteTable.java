package dev.waypost.http;

import dev.waypost.http.attention.AttentionRoutes;
import dev.waypost.http.backup.BackupRoutes;
import dev.waypost.http.console.ConsoleFiles;
import dev.waypost.http.definitions.DefinitionRoutes;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.gateway.Gateway;
import dev.waypost.http.history.Acting;
import dev.waypost.http.history.Looking;
import dev.waypost.http.login.Doorman;
import dev.waypost.http.management.Listener;
import dev.waypost.http.management.Management;
import dev.waypost.http.metrics.Metrics;
import dev.waypost.http.openapi.OpenApi;
import dev.waypost.http.rates.Sampler;
import dev.waypost.http.route.Access;
import dev.waypost.http.route.Route;
import dev.waypost.http.twophase.PreparedRoutes;
import dev.waypost.http.webhook.Couriers;
import dev.waypost.http.webhook.WebhookRoutes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Every route of the HTTP port. */
final class RouteTable {
    private RouteTable() {}

    static List<Route> of(
            Desk desk,
            Doorman doorman,
            Sampler sampler,
            Supplier<List<Listener>> listeners,
            Gateway gateway,
            Couriers couriers,
            Metrics metrics) {
        List<Route> routes = new ArrayList<>();
        routes.addAll(ConsoleFiles.routes());
        routes.addAll(BackupRoutes.routes(desk.backstage().store().checkpoints()));
        routes.addAll(doorman.routes());
        routes.addAll(Management.routes(desk, sampler::rates, listeners));
        routes.addAll(new DefinitionRoutes(desk, doorman).routes());
        routes.addAll(sampler.routes());
        routes.addAll(new AttentionRoutes(desk, sampler::rates, couriers).routes());
        routes.addAll(new Looking(desk).routes());
        routes.addAll(new Acting(desk).routes());
        routes.addAll(new PreparedRoutes(desk).routes());
        routes.addAll(gateway.routes());
        routes.addAll(new WebhookRoutes(desk, couriers).routes());
        routes.add(metrics.route(Access.MONITORING));
        return OpenApi.describing(routes);
    }
}
