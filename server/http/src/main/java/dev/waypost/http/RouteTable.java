package dev.waypost.http;

import dev.waypost.http.attention.AttentionRoutes;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.console.ConsoleFiles;
import dev.waypost.http.definitions.DefinitionRoutes;
import dev.waypost.http.gateway.GatewayRoutes;
import dev.waypost.http.history.BulkActionRoutes;
import dev.waypost.http.history.HistoryRoutes;
import dev.waypost.http.login.Authenticator;
import dev.waypost.http.management.ListenerInfo;
import dev.waypost.http.management.ManagementApi;
import dev.waypost.http.metrics.MetricsRoute;
import dev.waypost.http.rates.RateSampler;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.OpenApi;
import dev.waypost.http.webhook.WebhookRoutes;
import dev.waypost.http.webhook.WebhookSupervisor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Every route of the HTTP port. */
final class RouteTable {
    private RouteTable() {}

    static List<HttpRoute> of(
            EngineAccess engine,
            Authenticator authenticator,
            RateSampler sampler,
            Supplier<List<ListenerInfo>> listeners,
            GatewayRoutes gateway,
            WebhookSupervisor supervisor,
            MetricsRoute metrics) {
        List<HttpRoute> routes = new ArrayList<>();
        routes.addAll(ConsoleFiles.routes());
        routes.addAll(authenticator.routes());
        routes.addAll(ManagementApi.routes(engine, sampler::rates, listeners));
        routes.addAll(new DefinitionRoutes(engine, authenticator).routes());
        routes.addAll(sampler.routes());
        routes.addAll(new AttentionRoutes(engine, sampler::rates, supervisor).routes());
        routes.addAll(new HistoryRoutes(engine).routes());
        routes.addAll(new BulkActionRoutes(engine).routes());
        routes.addAll(gateway.routes());
        routes.addAll(new WebhookRoutes(engine, supervisor).routes());
        routes.add(metrics.route(AccessLevel.MONITORING));
        return OpenApi.withReference(routes);
    }
}
