package dev.waypost.cli;

import dev.waypost.CertificateName;
import dev.waypost.ClientCertificates;
import dev.waypost.Waypost;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every setting. A constant here is a flag, a variable, a key of the file and a line of the help. */
@SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
enum Setting {
    CONFIG("FILE", "A TOML file of settings."),
    DATA(
            new Parser("DIR", (to, text) -> to.dataDirectory(Path.of(text))),
            "data",
            "The data folder, created if missing."),
    BIND(
            new Parser("HOST", (to, text) -> to.bind(text.strip())),
            "127.0.0.1",
            "The address to listen on; 0.0.0.0 for all."),
    AMQP_PORT(port(Waypost.Builder::amqpPort), "5672", "The port for AMQP; 0 picks a free one."),
    HTTP_PORT(port(Waypost.Builder::httpPort), "15672", "The port for the console and the HTTP API."),
    METRICS_PORT(port(Waypost.Builder::metricsPort), "A port that serves /metrics without login."),
    TLS_CERTIFICATE(
            file(Waypost.Builder::tlsCertificate),
            "A PEM file with the certificate chain. Turns TLS on for AMQP and HTTP."),
    TLS_KEY(file(Waypost.Builder::tlsKey), "A PEM file with its key, if that is apart."),
    TLS_KEY_PASSWORD_FILE("FILE", "A file that holds the password of an encrypted key."),
    TLS_CLIENT_CERTIFICATES(
            new Parser("MODE", (to, text) -> to.tlsClientCertificates(parseEnum(text, ClientCertificates.values()))),
            "none",
            "Clients' certificates: none, accepted or required."),
    TLS_CLIENT_CA(file(Waypost.Builder::tlsClientCa), "A PEM file with the authorities that issue them."),
    TLS_USER_FROM(
            new Parser("PART", (to, text) -> to.tlsUserFrom(parseEnum(text, CertificateName.values()))),
            "distinguished-name",
            "What names a certificate's user: distinguished-name or common-name."),
    NODE(new Parser("NAME", (to, text) -> to.node(text.strip())), "This node's name among the peers of a cluster."),
    PEERS(new Parser("NAME=HOST:PORT,...", Setting::addPeers), "The cluster's nodes, this one too."),
    CLUSTER_SECRET_FILE("FILE", "A file that holds the secret that the nodes share."),
    CLUSTER_LOG_SIZE(
            size(Waypost.Builder::clusterLogSize), "1GiB", "How much of the log is kept for a node that is away."),
    CLUSTER_TLS_CERTIFICATE(
            file(Waypost.Builder::clusterTlsCertificate),
            "A PEM file with this node's certificate chain. Nodes then check certificates too."),
    CLUSTER_TLS_KEY(file(Waypost.Builder::clusterTlsKey), "A PEM file with its key, if that is apart."),
    CLUSTER_TLS_CA(
            file(Waypost.Builder::clusterTlsCa), "A PEM file with the authorities that issue the nodes' certificates."),
    ADMIN_USER("NAME", "The first user of a new data folder, in place of guest."),
    ADMIN_PASSWORD_FILE("FILE", "A file that holds that user's password."),
    FIRST_VHOST(
            new Parser("NAME", Waypost.Builder::firstVirtualHost), "A virtual host that only a new data folder gets."),
    VHOST(new Parser("NAME", Waypost.Builder::virtualHost), "A virtual host to create beside /. Repeatable."),
    DEFINITIONS(file(Waypost.Builder::definitions), "Definitions to import at each start."),
    WEBHOOK_DESTINATION(
            new Parser("URL", (to, text) -> to.webhookDestination(text.strip())),
            "Lets webhooks post to this URL and below it. Repeatable."),
    WEBHOOK_TIMEOUT(time(Waypost.Builder::webhookTimeout), "30s", "How long a webhook's request may take."),
    HISTORY_SIZE(size(Waypost.Builder::historySize), "10GiB", "How much history is kept."),
    HISTORY_AGE(time(Waypost.Builder::historyAge), "72h", "How long history is kept."),
    SHARDS(count(Waypost.Builder::shards), "1", "Spreads new queues over this many shards, to use more cores."),
    MIN_FREE_DISK(size(Waypost.Builder::minFreeDisk), "512MiB", "With less free disk, publishers wait."),
    MAX_MESSAGE_SIZE(size(Waypost.Builder::maxMessageSize), "16MiB", "The largest body."),
    MAX_REQUEST_SIZE(size(Waypost.Builder::maxRequestSize), "16MiB", "The largest HTTP request."),
    MAX_HEADER_NESTING(count(Waypost.Builder::maxHeaderNesting), "64", "How deep tables and arrays nest."),
    MAX_CHANNELS(count(Waypost.Builder::maxChannels), "2047", "The most channels on a connection."),
    MAX_CONNECTIONS(count(Waypost.Builder::maxConnections), "10000", "The most connections."),
    MAX_QUEUES(count(Waypost.Builder::maxQueues), "100000", "The most queues."),
    MAX_EXCHANGES(count(Waypost.Builder::maxExchanges), "100000", "The most exchanges."),
    MAX_BINDINGS(count(Waypost.Builder::maxBindings), "200000", "The most bindings."),
    MAX_CONSUMERS(count(Waypost.Builder::maxConsumers), "200000", "The most consumers."),
    MAX_UNACKED(
            count(Waypost.Builder::maxUnacked),
            "250000",
            "The most messages that are unacknowledged or returned, in all."),
    MAX_TRANSACTION_SIZE(
            size(Waypost.Builder::maxTransactionSize), "256MiB", "The most that one transaction publishes."),
    MAX_TRANSACTION_OPERATIONS(
            count(Waypost.Builder::maxTransactionOperations),
            "50000",
            "The most messages that one transaction puts into queues or settles."),
    MAX_STATE_MEMORY(
            size(Waypost.Builder::maxStateMemory),
            "The heap for queues, exchanges, bindings, keys and ids; 35%% of it unless given."),
    MAX_WORK_MEMORY(
            size(Waypost.Builder::maxWorkMemory),
            "The memory for connections and their messages on the way; 25%% of the heap unless given."),
    MAX_DELAY(time(Waypost.Builder::maxDelay), "3653d", "How far ahead a message may be delayed."),
    MAX_ORDER_KEYS(count(Waypost.Builder::maxOrderKeys), "200000", "The most order keys held at once."),
    MAX_DEDUP_IDS(count(Waypost.Builder::maxDedupIds), "6000000", "The most ids in de-duplication windows."),
    MAX_CANCELLATIONS(
            count(Waypost.Builder::maxCancellations), "2000000", "The most cancelled messages that are not yet due."),
    MAX_DECISIONS(count(Waypost.Builder::maxDecisions), "4000000", "The most two-phase decisions remembered."),
    CONSUMER_TIMEOUT(time(Waypost.Builder::consumerTimeout), "30m", "How long a delivery may stay unacknowledged."),
    LOGIN_TIMEOUT(time(Waypost.Builder::loginTimeout), "10s", "How long a client has to log in.");

    static final String VARIABLE_PREFIX = "WAYPOST_";

    private final Parser parser;
    private final @Nullable String defaultText;
    private final String description;

    /** How a setting's text reaches the builder. The label stands for that text in the help. */
    private record Parser(String label, BiConsumer<Waypost.Builder, String> effect) {}

    /** For a setting that is not applied alone, but that {@link Configuration} reads together with others. */
    Setting(String label, String description) {
        this(new Parser(label, (to, text) -> {}), description);
    }

    Setting(Parser parser, String description) {
        this(parser, null, description);
    }

    Setting(Parser parser, @Nullable String defaultText, String description) {
        this.parser = parser;
        this.defaultText = defaultText;
        this.description = description;
    }

    static List<String> names(Function<Setting, String> naming) {
        return Arrays.stream(values()).map(naming).toList();
    }

    static Optional<Setting> find(Function<Setting, String> naming, String name) {
        return Arrays.stream(values())
                .filter(setting -> naming.apply(setting).equals(name))
                .findFirst();
    }

    String key() {
        return kebabCase(this);
    }

    String flag() {
        return "--" + key();
    }

    String variable() {
        return VARIABLE_PREFIX + name();
    }

    String label() {
        return parser.label();
    }

    boolean isList() {
        return this == VHOST || this == PEERS || this == WEBHOOK_DESTINATION;
    }

    /** For the help. The default in force is the builder's, except for {@link #HTTP_PORT}, where it has none. */
    Optional<String> defaultText() {
        return Optional.ofNullable(defaultText);
    }

    String help() {
        return defaultText == null ? description : description + " Default: " + defaultText;
    }

    /** Throws {@link IllegalArgumentException} if the text is no valid value. */
    void apply(Waypost.Builder builder, String text) {
        parser.effect().accept(builder, text);
    }

    private static Parser file(BiConsumer<Waypost.Builder, Path> setter) {
        return new Parser("FILE", (to, text) -> setter.accept(to, Path.of(text)));
    }

    private static Parser port(BiConsumer<Waypost.Builder, Integer> setter) {
        return new Parser("PORT", (to, text) -> setter.accept(to, QuantityParser.port(text)));
    }

    private static Parser count(BiConsumer<Waypost.Builder, Integer> setter) {
        return new Parser("N", (to, text) -> setter.accept(to, QuantityParser.count(text)));
    }

    private static Parser size(BiConsumer<Waypost.Builder, Long> setter) {
        return new Parser("SIZE", (to, text) -> setter.accept(to, QuantityParser.size(text)));
    }

    private static Parser time(BiConsumer<Waypost.Builder, Duration> setter) {
        return new Parser("TIME", (to, text) -> setter.accept(to, QuantityParser.duration(text)));
    }

    private static void addPeers(Waypost.Builder builder, String text) {
        for (String peer : text.split(",", -1)) {
            String[] parts = peer.split("=", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException("each peer must be NAME=HOST:PORT, with commas between them");
            }
            builder.peer(parts[0].strip(), parts[1]);
        }
    }

    private static <E extends Enum<E>> E parseEnum(String text, E[] choices) {
        String wanted = text.strip().toUpperCase(Locale.ROOT).replace('-', '_');
        return Arrays.stream(choices)
                .filter(choice -> choice.name().equals(wanted))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("must be one of "
                        + Arrays.stream(choices).map(Setting::kebabCase).collect(Collectors.joining(", "))));
    }

    private static String kebabCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
