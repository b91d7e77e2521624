package dev.waypost.cli;

import static dev.waypost.cli.QuantityParser.count;
import static dev.waypost.cli.QuantityParser.duration;
import static dev.waypost.cli.QuantityParser.port;
import static dev.waypost.cli.QuantityParser.size;

import dev.waypost.CertificateName;
import dev.waypost.ClientCertificates;
import dev.waypost.Waypost;
import java.nio.file.Path;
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
    DATA("DIR", "data", "The data folder, created if missing.", (to, text) -> to.dataDirectory(Path.of(text))),
    BIND("HOST", "127.0.0.1", "The address to listen on; 0.0.0.0 for all.", (to, text) -> to.bind(text.strip())),
    AMQP_PORT("PORT", "5672", "The port for AMQP; 0 picks a free one.", (to, text) -> to.amqpPort(port(text))),
    HTTP_PORT("PORT", "15672", "The port for the console and the HTTP API.", (to, text) -> to.httpPort(port(text))),
    METRICS_PORT("PORT", null, "A port that serves /metrics without login.", (to, text) -> to.metricsPort(port(text))),
    TLS_CERTIFICATE(
            "FILE",
            null,
            "A PEM file with the certificate chain. Turns TLS on for AMQP and HTTP.",
            (to, text) -> to.tlsCertificate(Path.of(text))),
    TLS_KEY("FILE", null, "A PEM file with its key, if that is apart.", (to, text) -> to.tlsKey(Path.of(text))),
    TLS_KEY_PASSWORD_FILE("FILE", "A file that holds the password of an encrypted key."),
    TLS_CLIENT_CERTIFICATES(
            "MODE",
            "none",
            "Clients' certificates: none, accepted or required.",
            (to, text) -> to.tlsClientCertificates(parseEnum(text, ClientCertificates.values()))),
    TLS_CLIENT_CA(
            "FILE",
            null,
            "A PEM file with the authorities that issue them.",
            (to, text) -> to.tlsClientCa(Path.of(text))),
    TLS_USER_FROM(
            "PART",
            "distinguished-name",
            "What names a certificate's user: distinguished-name or common-name.",
            (to, text) -> to.tlsUserFrom(parseEnum(text, CertificateName.values()))),
    NODE("NAME", null, "This node's name among the peers of a cluster.", (to, text) -> to.node(text.strip())),
    PEERS("NAME=HOST:PORT,...", null, "The cluster's nodes, this one too.", Setting::addPeers),
    CLUSTER_SECRET_FILE("FILE", "A file that holds the secret that the nodes share."),
    CLUSTER_LOG_SIZE(
            "SIZE",
            "1GiB",
            "How much of the log is kept for a node that is away.",
            (to, text) -> to.clusterLogSize(size(text))),
    CLUSTER_TLS_CERTIFICATE(
            "FILE",
            null,
            "A PEM file with this node's certificate chain. Turns TLS on between nodes.",
            (to, text) -> to.clusterTlsCertificate(Path.of(text))),
    CLUSTER_TLS_KEY(
            "FILE", null, "A PEM file with its key, if that is apart.", (to, text) -> to.clusterTlsKey(Path.of(text))),
    CLUSTER_TLS_CA(
            "FILE",
            null,
            "A PEM file with the authorities that issue the nodes' certificates.",
            (to, text) -> to.clusterTlsCa(Path.of(text))),
    ADMIN_USER("NAME", "The first user of a new data folder, in place of guest."),
    ADMIN_PASSWORD_FILE("FILE", "A file that holds that user's password."),
    FIRST_VHOST("NAME", null, "A virtual host that only a new data folder gets.", Waypost.Builder::firstVirtualHost),
    VHOST("NAME", null, "A virtual host to create beside /. Repeatable.", Waypost.Builder::virtualHost),
    DEFINITIONS("FILE", null, "Definitions to import at each start.", (to, text) -> to.definitions(Path.of(text))),
    WEBHOOK_DESTINATION(
            "URL",
            null,
            "Lets webhooks post to this URL and below it. Repeatable.",
            (to, text) -> to.webhookDestination(text.strip())),
    WEBHOOK_TIMEOUT(
            "TIME", "30s", "How long a webhook's request may take.", (to, text) -> to.webhookTimeout(duration(text))),
    HISTORY_SIZE("SIZE", "10GiB", "How much history is kept.", (to, text) -> to.historySize(size(text))),
    HISTORY_AGE("TIME", "72h", "How long history is kept.", (to, text) -> to.historyAge(duration(text))),
    MIN_FREE_DISK("SIZE", "512MiB", "With less free disk, publishers wait.", (to, text) -> to.minFreeDisk(size(text))),
    MAX_MESSAGE_SIZE("SIZE", "16MiB", "The largest body.", (to, text) -> to.maxMessageSize(size(text))),
    MAX_REQUEST_SIZE("SIZE", "16MiB", "The largest HTTP request.", (to, text) -> to.maxRequestSize(size(text))),
    MAX_HEADER_NESTING("N", "64", "How deep tables and arrays nest.", (to, text) -> to.maxHeaderNesting(count(text))),
    MAX_CHANNELS("N", "2047", "The most channels on a connection.", (to, text) -> to.maxChannels(count(text))),
    MAX_CONNECTIONS("N", "10000", "The most connections.", (to, text) -> to.maxConnections(count(text))),
    MAX_QUEUES("N", "100000", "The most queues.", (to, text) -> to.maxQueues(count(text))),
    MAX_EXCHANGES("N", "100000", "The most exchanges.", (to, text) -> to.maxExchanges(count(text))),
    MAX_BINDINGS("N", "200000", "The most bindings.", (to, text) -> to.maxBindings(count(text))),
    MAX_CONSUMERS("N", "200000", "The most consumers.", (to, text) -> to.maxConsumers(count(text))),
    MAX_UNACKED(
            "N",
            "250000",
            "The most messages that are unacknowledged or returned, in all.",
            (to, text) -> to.maxUnacked(count(text))),
    MAX_TRANSACTION_SIZE(
            "SIZE",
            "256MiB",
            "The most that one transaction publishes.",
            (to, text) -> to.maxTransactionSize(size(text))),
    MAX_TRANSACTION_OPERATIONS(
            "N",
            "50000",
            "The most messages that one transaction puts into queues or settles.",
            (to, text) -> to.maxTransactionOperations(count(text))),
    MAX_STATE_MEMORY(
            "SIZE",
            null,
            "The heap for queues, exchanges, bindings, keys and ids; 35%% of it unless given.",
            (to, text) -> to.maxStateMemory(size(text))),
    MAX_WORK_MEMORY(
            "SIZE",
            null,
            "The memory for connections and their messages on the way; 25%% of the heap unless given.",
            (to, text) -> to.maxWorkMemory(size(text))),
    MAX_DELAY("TIME", "3653d", "How far ahead a message may be delayed.", (to, text) -> to.maxDelay(duration(text))),
    MAX_ORDER_KEYS("N", "200000", "The most order keys held at once.", (to, text) -> to.maxOrderKeys(count(text))),
    MAX_DEDUP_IDS("N", "6000000", "The most ids in de-duplication windows.", (to, text) -> to.maxDedupIds(count(text))),
    MAX_CANCELLATIONS(
            "N",
            "2000000",
            "The most cancelled messages that are not yet due.",
            (to, text) -> to.maxCancellations(count(text))),
    MAX_DECISIONS(
            "N", "4000000", "The most two-phase decisions remembered.", (to, text) -> to.maxDecisions(count(text))),
    CONSUMER_TIMEOUT(
            "TIME",
            "30m",
            "How long a delivery may stay unacknowledged.",
            (to, text) -> to.consumerTimeout(duration(text))),
    LOGIN_TIMEOUT("TIME", "10s", "How long a client has to log in.", (to, text) -> to.loginTimeout(duration(text)));

    static final String VARIABLE_PREFIX = "WAYPOST_";

    private final String label;
    private final @Nullable String defaultText;
    private final String description;
    private final BiConsumer<Waypost.Builder, String> effect;

    /** For a setting that is not applied alone, but that {@link Configuration} reads together with others. */
    Setting(String label, String description) {
        this(label, null, description, (to, text) -> {});
    }

    Setting(
            String label,
            @Nullable String defaultText,
            String description,
            BiConsumer<Waypost.Builder, String> effect) {
        this.label = label;
        this.defaultText = defaultText;
        this.description = description;
        this.effect = effect;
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
        return label;
    }

    boolean isList() {
        return this == VHOST || this == PEERS || this == WEBHOOK_DESTINATION;
    }

    /**
     * For the help. The default in force is the builder's, except for {@link #HTTP_PORT}, where the builder has none.
     */
    Optional<String> defaultText() {
        return Optional.ofNullable(defaultText);
    }

    String help() {
        return defaultText == null ? description : description + " Default: " + defaultText;
    }

    /** Throws {@link IllegalArgumentException} if the text is no valid value. */
    void apply(Waypost.Builder builder, String text) {
        effect.accept(builder, text);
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
