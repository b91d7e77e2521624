package dev.waypost.http;

import dev.waypost.broker.Backstage;
import dev.waypost.broker.Frontend;
import dev.waypost.broker.HttpSettings;
import dev.waypost.http.console.ConsoleFiles;
import dev.waypost.http.consumer.SerialThread;
import dev.waypost.http.definitions.Importer;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.gateway.Gateway;
import dev.waypost.http.login.Doorman;
import dev.waypost.http.management.Listener;
import dev.waypost.http.metrics.Metrics;
import dev.waypost.http.rates.Sampler;
import dev.waypost.http.route.Access;
import dev.waypost.http.server.Gate;
import dev.waypost.http.server.WebLimits;
import dev.waypost.http.server.WebServer;
import dev.waypost.http.server.WebThreads;
import dev.waypost.http.webhook.Couriers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts and stops everything that is served over HTTP. */
public final class HttpFrontend implements Frontend {
    private final HttpSettings settings;
    private final @Nullable Forwarded forwarded;
    private final WebThreads threads;
    private final SerialThread consumers;
    private volatile @Nullable InetSocketAddress address;
    private volatile @Nullable InetSocketAddress metricsAddress;

    /** Found by the broker on the class path. */
    public static final class Provider implements Frontend.Provider {
        @Override
        public @Nullable StaticFile consoleFile(String path) throws IOException {
            return ConsoleFiles.find(path);
        }

        @Override
        public Frontend open(HttpSettings settings, @Nullable Forwarded forwarded, String threadName) {
            return new HttpFrontend(
                    settings, forwarded, new WebThreads(threadName), new SerialThread(threadName + "-http-consumers"));
        }
    }

    private HttpFrontend(
            HttpSettings settings, @Nullable Forwarded forwarded, WebThreads threads, SerialThread consumers) {
        this.forwarded = forwarded;
        this.settings = settings;
        this.consumers = consumers;
        this.threads = threads;
    }

    @Override
    public void serve(Backstage backstage) throws IOException {
        threads.acceptWithin(backstage.budgets());
        Desk desk = new Desk(backstage, threads.workers(), threads.chores());
        if (settings.definitions() != null) {
            new Importer(desk).load(settings.definitions());
        }
        Couriers couriers = new Couriers(backstage, threads.vertx(), consumers);
        Metrics metrics = new Metrics(desk, couriers);
        if (settings.metricsAddress() != null) {
            metricsAddress = new WebServer(threads, WebLimits.DEFAULT, Gate.NO_LOGIN, forwarded)
                    .listen(settings.metricsAddress(), null, List.of(metrics.route(Access.ANYONE)));
        }
        if (settings.address() != null) {
            Doorman doorman = new Doorman(desk, settings.tls() != null);
            Sampler sampler = new Sampler(desk);
            sampler.sample(threads.vertx());
            address = new WebServer(threads, WebLimits.forRequestsOf(settings.maxRequestBytes()), doorman, forwarded)
                    .listen(
                            settings.address(),
                            settings.tls(),
                            RouteTable.of(
                                    desk,
                                    doorman,
                                    sampler,
                                    () -> listeners(backstage),
                                    new Gateway(desk, consumers),
                                    couriers,
                                    metrics));
        }
        couriers.start();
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

    private List<Listener> listeners(Backstage backstage) {
        boolean overTls = settings.tls() != null;
        Listener amqp = new Listener(overTls ? "amqp/ssl" : "amqp", backstage.amqpAddress());
        InetSocketAddress http = forwarded == null ? address : settings.address();
        return http == null ? List.of(amqp) : List.of(amqp, new Listener(overTls ? "https" : "http", http));
    }
}
