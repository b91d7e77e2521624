package dev.waypost;

import static dev.waypost.BrokerOptions.MEBIBYTE;
import static dev.waypost.SettingBounds.positive;
import static dev.waypost.SettingBounds.within;
import static java.util.Objects.requireNonNull;

import dev.waypost.broker.Broker;
import dev.waypost.broker.BrokerSettings;
import dev.waypost.broker.ServerHandle;
import dev.waypost.broker.Version;
import dev.waypost.broker.cluster.ClusterSettings;
import dev.waypost.broker.webhook.AllowListEntry;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.shard.Shards;
import dev.waypost.store.disk.StoreException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A running broker. Several can run in one JVM, each with its own data folder.
 *
 * <pre>{@code
 * try (var broker = Waypost.builder().dataDirectory(dir).amqpPort(0).start()) {
 *     connectionFactory.setUri(broker.amqpUri());
 * }
 * }</pre>
 */
public final class Waypost implements AutoCloseable {
    private final ServerHandle broker;
    private final boolean hasTls;

    private Waypost(ServerHandle broker, boolean hasTls) {
        this.broker = broker;
        this.hasTls = hasTls;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The version of Waypost itself. */
    public static String version() {
        return Version.CURRENT;
    }

    /** The address that is listened on, with the port that was picked if 0 was asked for. */
    public InetSocketAddress amqpAddress() {
        return broker.amqpAddress();
    }

    /** Where a client on this machine connects, such as {@code amqp://127.0.0.1:5672}. It holds no credentials. */
    public URI amqpUri() {
        return uri(hasTls ? "amqps" : "amqp", amqpAddress());
    }

    /**
     * Where a client on this machine finds the console and the HTTP API, such as {@code http://127.0.0.1:15672}.
     *
     * @throws IllegalStateException if no {@link Builder#httpPort} was given
     */
    public URI httpUri() {
        return uri(hasTls ? "https" : "http", requireOpen(broker.httpAddress(), "httpPort"));
    }

    /**
     * Where a client on this machine finds the metrics without a login, such as {@code http://127.0.0.1:15692/metrics}.
     *
     * @throws IllegalStateException if no {@link Builder#metricsPort} was given
     */
    public URI metricsUri() {
        return uri("http", requireOpen(broker.metricsAddress(), "metricsPort")).resolve("/metrics");
    }

    private static InetSocketAddress requireOpen(@Nullable InetSocketAddress address, String setting) {
        if (address == null) {
            throw new IllegalStateException("this broker was started without " + setting);
        }
        return address;
    }

    private static URI uri(String scheme, InetSocketAddress address) {
        InetAddress bound = address.getAddress();
        InetAddress host = bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound;
        try {
            return new URI(scheme, null, host.getHostAddress(), address.getPort(), null, null, null);
        } catch (URISyntaxException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /**
     * Waits until clients can be served. A broker on its own is ready when it has started, and a node of a cluster once
     * it has reached a leader.
     *
     * @return false if it stopped first
     */
    public boolean awaitReady() throws InterruptedException {
        return broker.awaitReady();
    }

    /**
     * Waits until the broker has stopped.
     *
     * @throws WaypostException if it stopped by itself, because its disk failed for instance
     */
    public void awaitTermination() throws InterruptedException {
        Throwable failure = broker.awaitStop();
        if (failure != null) {
            throw new WaypostException("the broker stopped: " + Broker.describe(failure), failure);
        }
    }

    /**
     * For tests only.
     *
     * @throws IllegalStateException for a node of a cluster
     */
    public TestControl testControl() {
        if (broker instanceof Broker alone) {
            return new TestControl(alone);
        }
        throw new IllegalStateException("a cluster's node cannot be controlled by a test");
    }

    /** Stops the broker, and returns once its threads have ended and its port and data folder are free. */
    @Override
    public void close() {
        broker.stop();
    }

    /** Each setting is described, with its default, in the manual's page on configuration. */
    public static final class Builder {
        private final BrokerOptions options = new BrokerOptions();

        private Builder() {}

        /** The data folder, which is created if it is missing. */
        public Builder dataDirectory(Path directory) {
            options.dataDirectory = requireNonNull(directory);
            return this;
        }

        /**
         * Spreads new queues over this many shards, each with threads of its own. A data folder that has more keeps
         * them.
         */
        public Builder shards(int count) {
            options.shards = (int) within("shards", count, 1, Shards.MAX);
            return this;
        }

        /** The host name or address to listen on; {@code 0.0.0.0} for all. */
        public Builder bind(String host) {
            options.bind = requireNonNull(host);
            return this;
        }

        /** The port for AMQP; 0 picks a free one. */
        public Builder amqpPort(int port) {
            options.amqpPort = SettingBounds.port("amqp-port", port);
            return this;
        }

        /** Serves the console and the HTTP API, which needs the artifact {@code waypost-http}. 0 picks a free port. */
        public Builder httpPort(int port) {
            options.httpPort = SettingBounds.port("http-port", port);
            return this;
        }

        /** Serves {@code /metrics} on its own port, without login or TLS. Needs the artifact {@code waypost-http}. */
        public Builder metricsPort(int port) {
            options.metricsPort = SettingBounds.port("metrics-port", port);
            return this;
        }

        /** A PEM file with the broker's certificate, then its issuers'. AMQP and HTTP are then served only over TLS. */
        public Builder tlsCertificate(Path file) {
            options.tls.certificate = requireNonNull(file);
            return this;
        }

        /** A PEM file with the certificate's key, unless that is in the same file. */
        public Builder tlsKey(Path file) {
            options.tls.key = requireNonNull(file);
            return this;
        }

        /** The password of an encrypted key. */
        public Builder tlsKeyPassword(String password) {
            options.tls.keyPassword = requireNonNull(password);
            return this;
        }

        public Builder tlsClientCertificates(ClientCertificates mode) {
            options.tls.clientCertificates = requireNonNull(mode);
            return this;
        }

        /** A PEM file with the authorities that may issue clients' certificates. */
        public Builder tlsClientCa(Path file) {
            options.tls.clientCa = requireNonNull(file);
            return this;
        }

        public Builder tlsUserFrom(CertificateName name) {
            options.tls.userFrom = requireNonNull(name);
            return this;
        }

        /** Lets webhooks post to this URL and below it; by default, to none. Its host may begin with {@code *.}. */
        public Builder webhookDestination(String url) {
            try {
                options.webhookDestinations.add(AllowListEntry.parse(url));
            } catch (IllegalArgumentException malformed) {
                throw new IllegalArgumentException("webhook-destination " + malformed.getMessage(), malformed);
            }
            return this;
        }

        /** How long a webhook's request may take, from connecting to the end of the answer. */
        public Builder webhookTimeout(Duration timeout) {
            options.webhookTimeout = within("webhook-timeout", timeout, Duration.ofMillis(1), Duration.ofDays(1));
            return this;
        }

        /** A file of definitions to import at each start, which needs the artifact {@code waypost-http}. */
        public Builder definitions(Path file) {
            options.definitions = requireNonNull(file);
            return this;
        }

        /** How much of the journal is kept for its history. Queued messages are kept regardless. */
        public Builder historySize(long bytes) {
            options.historySize = within("history-size", bytes, 0, Long.MAX_VALUE);
            return this;
        }

        public Builder historyAge(Duration age) {
            options.historyAge = within("history-age", age, Duration.ZERO, Duration.ofDays(36_500));
            return this;
        }

        /** Publishers are blocked while the data folder's disk has less free space than this. */
        public Builder minFreeDisk(long bytes) {
            options.minFreeDisk = within("min-free-disk", bytes, 0, Long.MAX_VALUE / 2);
            return this;
        }

        /** The first user of a new data folder, in place of {@code guest}. A folder that has users keeps them. */
        public Builder administrator(String name, String password) {
            SettingBounds.name("admin-user", name);
            if (password.isEmpty()) {
                throw new IllegalArgumentException("the password of admin-user must not be empty");
            }
            options.firstUser = random -> User.administrator(name, password, random);
            return this;
        }

        /** A virtual host beside {@code /} that only a new data folder gets. */
        public Builder firstVirtualHost(String name) {
            options.firstHost = SettingBounds.name("first-vhost", name);
            return this;
        }

        /** Adds a virtual host beside {@code /}, unless the data folder has it already. */
        public Builder virtualHost(String name) {
            options.virtualHosts.add(SettingBounds.name("vhost", name));
            return this;
        }

        /** The size of the largest message body. */
        public Builder maxMessageSize(long bytes) {
            options.maxMessageSize = (int) within("max-message-size", bytes, 1, 512 * MEBIBYTE);
            return this;
        }

        /** The largest body of an HTTP request, other than a publish through the gateway. */
        public Builder maxRequestSize(long bytes) {
            options.maxRequestSize = (int) within("max-request-size", bytes, 1024, 512 * MEBIBYTE);
            return this;
        }

        /** How deep tables and arrays may be nested in headers and arguments. */
        public Builder maxHeaderNesting(int depth) {
            // Below 2, a client could not state its capabilities.
            options.maxHeaderNesting = (int) within("max-header-nesting", depth, 2, 1000);
            return this;
        }

        /** The most channels on one connection. */
        public Builder maxChannels(int count) {
            options.maxChannels = (int) within("max-channels", count, 1, 65_535);
            return this;
        }

        public Builder maxConnections(int count) {
            options.maxConnections = positive("max-connections", count);
            return this;
        }

        public Builder maxQueues(int count) {
            options.maxQueues = positive("max-queues", count);
            return this;
        }

        public Builder maxExchanges(int count) {
            options.maxExchanges = positive("max-exchanges", count);
            return this;
        }

        public Builder maxBindings(int count) {
            options.maxBindings = positive("max-bindings", count);
            return this;
        }

        public Builder maxConsumers(int count) {
            options.maxConsumers = positive("max-consumers", count);
            return this;
        }

        /** With this many messages unacknowledged in all, no consumer is given more than 2,000. */
        public Builder maxUnacked(int count) {
            options.maxUnacked = positive("max-unacked", count);
            return this;
        }

        /** The most that one open transaction may publish. */
        public Builder maxTransactionSize(long bytes) {
            options.maxTransactionSize = within("max-transaction-size", bytes, 1, Long.MAX_VALUE);
            return this;
        }

        /** How many times one transaction may put a message into a queue, or settle one. */
        public Builder maxTransactionOperations(int count) {
            options.maxTransactionOperations = positive("max-transaction-operations", count);
            return this;
        }

        /** The heap for queues, exchanges, bindings, order keys and remembered ids. By default 35% of the JVM's. */
        public Builder maxStateMemory(long bytes) {
            options.maxStateMemory = within("max-state-memory", bytes, MEBIBYTE, BrokerOptions.HEAP_BYTES);
            return this;
        }

        /**
         * The memory for clients' work in progress, such as connections, messages on their way and answers that have
         * not been read. A quarter of the heap unless given.
         */
        public Builder maxWorkMemory(long bytes) {
            options.maxWorkMemory = within("max-work-memory", bytes, MEBIBYTE, BrokerOptions.HEAP_BYTES);
            return this;
        }

        /** How far ahead a message may be delayed. */
        public Builder maxDelay(Duration delay) {
            options.maxDelay = within("max-delay", delay, Duration.ZERO, Duration.ofDays(18_250));
            return this;
        }

        /** How long a delivery may stay unsettled, unless its queue or its consumer has a timeout of its own. */
        public Builder consumerTimeout(Duration timeout) {
            options.consumerTimeout = within("consumer-timeout", timeout, Duration.ofMillis(1), Duration.ofDays(3650));
            return this;
        }

        /** With this many order keys held in all, no queue takes more than 2,000. */
        public Builder maxOrderKeys(int count) {
            options.maxOrderKeys = positive("max-order-keys", count);
            return this;
        }

        /** How many ids all de-duplication windows may hold. */
        public Builder maxDedupIds(int count) {
            options.maxDedupIds = positive("max-dedup-ids", count);
            return this;
        }

        /** How many cancellations may wait for their delayed messages to fall due. */
        public Builder maxCancellations(int count) {
            options.maxCancellations = positive("max-cancellations", count);
            return this;
        }

        /** How many two-phase decisions are remembered. */
        public Builder maxDecisions(int count) {
            options.maxDecisions = positive("max-decisions", count);
            return this;
        }

        /** How long a client has from connecting to having opened its connection. */
        public Builder loginTimeout(Duration timeout) {
            options.loginTimeout = within("login-timeout", timeout, Duration.ofMillis(1), Duration.ofDays(1));
            return this;
        }

        /** Makes this a node of a cluster, which needs {@code dev.waypost:waypost-cluster}, peers and a secret. */
        public Builder node(String name) {
            options.cluster.node = ClusterSettings.checkName(name);
            return this;
        }

        /** Adds a node of the cluster, at {@code HOST:PORT}. This one must be among them. */
        public Builder peer(String name, String address) {
            options.cluster.addPeer(name, address);
            return this;
        }

        /** The secret with which the nodes authenticate each other. Whoever has it can do anything to the cluster. */
        public Builder clusterSecret(String secret) {
            if (secret.length() < ClusterSettings.MIN_SECRET_LENGTH) {
                throw new IllegalArgumentException(
                        "the cluster's secret must have at least " + ClusterSettings.MIN_SECRET_LENGTH + " characters");
            }
            options.cluster.secret = secret;
            return this;
        }

        /** How much of the replicated log is kept for a node that is down. If it misses more, it fetches a snapshot. */
        public Builder clusterLogSize(long bytes) {
            options.cluster.keptLogBytes = within("cluster-log-size", bytes, MEBIBYTE, 1L << 40);
            return this;
        }

        /** Lets a test's node pose as another version. */
        Builder maxFeatureLevel(int level) {
            options.cluster.maxFeatureLevel = level;
            return this;
        }

        /**
         * Has nodes check certificates as well as the secret: a PEM file with a chain that names this node's host among
         * the peers.
         */
        public Builder clusterTlsCertificate(Path file) {
            options.cluster.tlsCertificate = requireNonNull(file);
            return this;
        }

        /** A PEM file with that certificate's unencrypted key, unless the key is in the same file. */
        public Builder clusterTlsKey(Path file) {
            options.cluster.tlsKey = requireNonNull(file);
            return this;
        }

        /** A PEM file with the authorities that issue the nodes' certificates. */
        public Builder clusterTlsCa(Path file) {
            options.cluster.tlsCa = requireNonNull(file);
            return this;
        }

        /**
         * Returns once clients can connect.
         *
         * @throws WaypostException if a port is taken, a file cannot be used, or the data folder is locked or damaged
         */
        public Waypost start() {
            try {
                BrokerSettings settings = options.toSettings();
                ClusterSettings cluster = options.toClusterSettings();
                return new Waypost(
                        cluster == null ? Broker.start(settings) : ServerHandle.node(settings, cluster),
                        settings.tls() != null);
            } catch (IOException failure) {
                throw new WaypostException(String.valueOf(failure.getMessage()), failure);
            } catch (StoreException failure) {
                throw new WaypostException(Broker.describe(failure), failure);
            }
        }
    }
}
