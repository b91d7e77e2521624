package dev.waypost.http;

import dev.waypost.broker.BrokerContext;
import dev.waypost.broker.HttpPlugin;
import dev.waypost.broker.HttpPlugin.StaticFile;
import dev.waypost.broker.HttpSettings;
import dev.waypost.http.attention.AttentionRoutes;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.bridge.SerialThread;
import dev.waypost.http.console.ConsoleFiles;
import dev.waypost.http.definitions.DefinitionRoutes;
import dev.waypost.http.definitions.DefinitionsImporter;
import dev.waypost.http.gateway.GatewayRoutes;
import dev.waypost.http.history.BulkActionRoutes;
import dev.waypost.http.history.HistoryRoutes;
import dev.waypost.http.history.JobRoutes;
import dev.waypost.http.login.Authenticator;
import dev.waypost.http.management.ListenerInfo;
import dev.waypost.http.management.ManagementApi;
import dev.waypost.http.metrics.MetricsRoute;
import dev.waypost.http.rates.RateSampler;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.OpenApi;
import dev.waypost.http.server.Authorizer;
import dev.waypost.http.server.WebLimits;
import dev.waypost.http.server.WebServer;
import dev.waypost.http.server.WebThreads;
import dev.waypost.http.webhook.WebhookRoutes;
import dev.waypost.http.webhook.WebhookSupervisor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts and stops everything that is served over HTTP. */
public final class HttpFrontend implements HttpPlugin {
    private final HttpSettings settings;
    private final @Nullable ProxiedAddressLookup proxied;
    private final WebThreads threads;
    private final SerialThread consumers;
    private volatile @Nullable InetSocketAddress address;
    private volatile @Nullable InetSocketAddress metricsAddress;

    /** Found by the broker on the class path. */
    public static final class Provider implements HttpPlugin.Provider {
        @Override
        public @Nullable StaticFile consoleFile(String path) throws IOException {
            return ConsoleFiles.find(path);
        }

        @Override
        public HttpPlugin open(HttpSettings settings, @Nullable ProxiedAddressLookup proxied, String threadName) {
            return new HttpFrontend(settings, proxied, threadName);
        }
    }

    private HttpFrontend(HttpSettings settings, @Nullable ProxiedAddressLookup proxied, String threadName) {
        this.proxied = proxied;
        this.settings = settings;
        threads = new WebThreads(threadName);
        consumers = new SerialThread(threadName + "-http-consumers");
    }

    @Override
    public void serve(BrokerContext context) throws IOException {
        threads.acceptWithin(context.budgets());
        EngineAccess engine = new EngineAccess(context, threads.workers(), threads.blocking());
        if (settings.definitions() != null) {
            new DefinitionsImporter(engine).importAtStart(settings.definitions());
        }
        WebhookSupervisor supervisor = new WebhookSupervisor(context, threads.vertx(), consumers);
        MetricsRoute metrics = new MetricsRoute(engine, supervisor);
        if (settings.metricsAddress() != null) {
            metricsAddress = new WebServer(threads, WebLimits.DEFAULT, Authorizer.NO_LOGIN, proxied)
                    .listen(settings.metricsAddress(), null, List.of(metrics.route(AccessLevel.ANYONE)));
        }
        if (settings.address() != null) {
            Authenticator authenticator = new Authenticator(engine, settings.tls() != null);
            WebLimits limits = WebLimits.forRequestsOf(settings.maxRequestBytes());
            address = new WebServer(threads, limits, authenticator, proxied)
                    .listen(settings.address(), settings.tls(), routes(engine, authenticator, supervisor, metrics));
        }
        supervisor.start();
    }

    @Override
    public @Nullable InetSocketAddress address() {
        return address;
    }

    @Override
    public @Nullable InetSocketAddress metricsAddress() {
        return metricsAddress;
    }

    @Override
    public void close() {
        // Consumers first, so that webhook requests which the stop cuts off do not count as failed deliveries.
        consumers.close();
        threads.close();
    }

    /** Every route of the HTTP port. Starts the sampling of the rates that they show. */
    private List<HttpRoute> routes(
            EngineAccess engine, Authenticator authenticator, WebhookSupervisor supervisor, MetricsRoute metrics) {
        RateSampler sampler = new RateSampler(engine);
        sampler.sample(threads.vertx());
        List<HttpRoute> routes = new ArrayList<>(ConsoleFiles.routes());
        routes.addAll(authenticator.routes());
        routes.addAll(ManagementApi.routes(engine, sampler::rates, () -> listeners(engine.context())));
        routes.addAll(new DefinitionRoutes(engine, authenticator).routes());
        routes.addAll(sampler.routes());
        routes.addAll(new AttentionRoutes(engine, sampler::rates, supervisor).routes());
        routes.addAll(new HistoryRoutes(engine.context().history()).routes());
        routes.addAll(new BulkActionRoutes(engine).routes());
        routes.addAll(new JobRoutes(engine).routes());
        routes.addAll(new GatewayRoutes(engine, consumers).routes());
        routes.addAll(new WebhookRoutes(engine, supervisor).routes());
        routes.add(metrics.route(AccessLevel.MONITORING));
        return OpenApi.withReference(routes);
    }

    private List<ListenerInfo> listeners(BrokerContext context) {
        boolean overTls = settings.tls() != null;
        ListenerInfo amqp = new ListenerInfo(overTls ? "amqp/ssl" : "amqp", context.amqpAddress());
        InetSocketAddress http = proxied == null ? address : settings.address();
        return http == null ? List.of(amqp) : List.of(amqp, new ListenerInfo(overTls ? "https" : "http", http));
    }
}
