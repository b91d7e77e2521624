package dev.waypost.http;

import dev.waypost.broker.BrokerContext;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.DefinitionsSource;
import dev.waypost.broker.HttpPlugin;
import dev.waypost.broker.HttpSettings;
import dev.waypost.broker.LocalClients;
import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.http.attention.AttentionRoutes;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.bridge.NodeMessaging;
import dev.waypost.http.bridge.SerialThread;
import dev.waypost.http.console.ConsoleFiles;
import dev.waypost.http.definitions.DefinitionRoutes;
import dev.waypost.http.definitions.DefinitionsImporter;
import dev.waypost.http.forward.ForwardingRunner;
import dev.waypost.http.gateway.GatewayRoutes;
import dev.waypost.http.history.BulkActionRoutes;
import dev.waypost.http.history.HistoryRoutes;
import dev.waypost.http.history.JobRoutes;
import dev.waypost.http.login.Authenticator;
import dev.waypost.http.management.ListenerInfo;
import dev.waypost.http.management.ManagementApi;
import dev.waypost.http.metrics.MetricsRoute;
import dev.waypost.http.metrics.NodeSeries;
import dev.waypost.http.rates.RateSampler;
import dev.waypost.http.rates.SampleCopier;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.OpenApi;
import dev.waypost.http.server.Authorizer;
import dev.waypost.http.server.LocalRunner;
import dev.waypost.http.server.ReplyStreams;
import dev.waypost.http.server.RouteRunner;
import dev.waypost.http.server.WebLimits;
import dev.waypost.http.server.WebServer;
import dev.waypost.http.server.WebThreads;
import dev.waypost.http.webhook.WebhookRoutes;
import dev.waypost.http.webhook.WebhookSupervisor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Starts and stops everything that a node serves over HTTP. */
public final class HttpFrontend implements HttpPlugin {
    private final HttpSettings settings;
    private final WebThreads threads;
    private final SerialThread consumers;
    private final EngineAccess engine;
    private final WebhookSupervisor webhooks;
    private final RateSampler sampler;
    private final AtomicReference<@Nullable WebServer> accepting = new AtomicReference<>();
    private volatile @Nullable InetSocketAddress address;
    private volatile @Nullable InetSocketAddress metricsAddress;

    /** Found by the broker on the class path. */
    public static final class Provider implements HttpPlugin.Provider {
        @Override
        public HttpPlugin open(BrokerSettings settings, String threadName) {
            return new HttpFrontend(settings, threadName);
        }

        @Override
        public void importDefinitions(BrokerContext context, DefinitionsSource file) throws IOException {
            EngineAccess engine = new EngineAccess(context.settings(), Runnable::run, Runnable::run);
            engine.attach(context);
            new DefinitionsImporter(engine).importAtStart(file);
        }
    }

    private HttpFrontend(BrokerSettings broker, String threadName) {
        settings = broker.http();
        threads = new WebThreads(threadName);
        consumers = new SerialThread(threadName + "-http-consumers");
        engine = new EngineAccess(broker, threads.workers(), threads.blocking());
        webhooks = new WebhookSupervisor(engine, threads.vertx(), consumers);
        sampler = new RateSampler(engine, threads.vertx());
    }

    @Override
    public void listen(InetSocketAddress amqpAddress, LocalClients clients, @Nullable ClusterRpc cluster)
            throws IOException {
        ClientBudgets budgets = clients.budgets();
        threads.acceptWithin(budgets);
        MetricsRoute metrics =
                new MetricsRoute(engine, webhooks, new NodeSeries(budgets, clients.resourceAlarms(), cluster));
        if (settings.metricsAddress() != null) {
            RouteRunner runner = new LocalRunner(Authorizer.NO_LOGIN, threads.workers());
            metricsAddress = new WebServer(
                            threads, WebLimits.DEFAULT, runner, threads.newReplyStreams(WebLimits.DEFAULT))
                    .listen(settings.metricsAddress(), null, List.of(metrics.ofNode()));
        }
        if (settings.address() == null) {
            return;
        }

        Authenticator authenticator = new Authenticator(engine, clients.loginVerifier(), settings.tls() != null);
        List<HttpRoute> routes =
                routes(new NodeMessaging(engine, clients, cluster), authenticator, metrics, amqpAddress);
        WebLimits limits = WebLimits.forRequestsOf(settings.maxRequestBytes());
        ReplyStreams streams = threads.newReplyStreams(limits);
        RouteRunner runner = new LocalRunner(authenticator, threads.workers());
        if (cluster != null) {
            ForwardingRunner forwarding = new ForwardingRunner(cluster, engine, runner, threads);
            forwarding.serveOtherNodes(routes, budgets.memory(), streams);
            new SampleCopier(cluster, sampler, threads.vertx()).start();
            runner = forwarding;
        }
        WebServer api = new WebServer(threads, limits, runner, streams);
        address = api.listen(settings.address(), settings.tls(), routes);
        accepting.set(api);
    }

    @Override
    public void serve(BrokerContext context) {
        engine.attach(context);
        webhooks.start(context);
        if (settings.address() != null) {
            sampler.start(context);
        }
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
    public void stopAccepting() {
        Optional.ofNullable(accepting.getAndSet(null)).ifPresent(api -> api.shutDown(Duration.ofSeconds(1)));
    }

    @Override
    public void close() {
        // Consumers first, so that webhook requests which the stop cuts off do not count as failed deliveries.
        consumers.close();
        threads.close();
    }

    /** Every route of the HTTP port. */
    private List<HttpRoute> routes(
            NodeMessaging node, Authenticator authenticator, MetricsRoute metrics, InetSocketAddress amqpAddress) {
        List<HttpRoute> routes = new ArrayList<>(ConsoleFiles.routes());
        routes.addAll(authenticator.routes());
        routes.addAll(ManagementApi.routes(node, sampler::rates, () -> listeners(amqpAddress)));
        routes.addAll(new DefinitionRoutes(engine, authenticator).routes());
        routes.addAll(sampler.routes());
        routes.addAll(new AttentionRoutes(engine, sampler::rates, webhooks).routes());
        routes.addAll(new HistoryRoutes(engine).routes());
        routes.addAll(new BulkActionRoutes(engine).routes());
        routes.addAll(new JobRoutes(engine).routes());
        routes.addAll(new GatewayRoutes(node, consumers).routes());
        routes.addAll(new WebhookRoutes(engine, webhooks).routes());
        routes.add(metrics.ofLeader());
        return OpenApi.withReference(routes);
    }

    private List<ListenerInfo> listeners(InetSocketAddress amqpAddress) {
        boolean overTls = settings.tls() != null;
        ListenerInfo amqp = new ListenerInfo(overTls ? "amqp/ssl" : "amqp", amqpAddress);
        InetSocketAddress http = address;
        return http == null ? List.of(amqp) : List.of(amqp, new ListenerInfo(overTls ? "https" : "http", http));
    }
}
