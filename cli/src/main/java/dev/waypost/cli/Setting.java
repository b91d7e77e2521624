package dev.waypost.cli;

import static dev.waypost.cli.Quantities.count;
import static dev.waypost.cli.Quantities.port;
import static dev.waypost.cli.Quantities.size;
import static dev.waypost.cli.Quantities.time;

import dev.waypost.Waypost;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every setting. A constant here is a flag, a variable, a key of the file and a line of the help. */
@SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
enum Setting {
    CONFIG("FILE", "A TOML file of settings."),
    DATA("DIR", "data", "The data folder, created if missing.", (to, text) -> to.dataDirectory(Path.of(text))),
    BIND("HOST", "127.0.0.1", "The address to listen on; 0.0.0.0 for all.", (to, text) -> to.bind(text.strip())),
    AMQP_PORT("PORT", "5672", "The port for AMQP; 0 picks a free one.", (to, text) -> to.amqpPort(port(text))),
    HTTP_PORT("PORT", "15672", "Checked only: nothing listens on it in this version.", (to, text) -> port(text)),
    ADMIN_USER("NAME", "The first user of a new data folder, in place of guest."),
    ADMIN_PASSWORD_FILE("FILE", "A file that holds that user's password."),
    VHOST("NAME", null, "A virtual host to create beside /. Repeatable.", Waypost.Builder::virtualHost),
    HISTORY_SIZE("SIZE", "10GiB", "How much history is kept.", (to, text) -> to.historySize(size(text))),
    HISTORY_AGE("TIME", "72h", "How long history is kept.", (to, text) -> to.historyAge(time(text))),
    MIN_FREE_DISK("SIZE", "512MiB", "With less free disk, publishers wait.", (to, text) -> to.minFreeDisk(size(text))),
    MAX_MESSAGE_SIZE("SIZE", "16MiB", "The largest body.", (to, text) -> to.maxMessageSize(size(text))),
    MAX_HEADER_NESTING("N", "64", "How deep tables and arrays nest.", (to, text) -> to.maxHeaderNesting(count(text))),
    MAX_CHANNELS("N", "2047", "The most channels on a connection.", (to, text) -> to.maxChannels(count(text))),
    MAX_CONNECTIONS("N", "10000", "The most connections.", (to, text) -> to.maxConnections(count(text))),
    MAX_QUEUES("N", "100000", "The most queues.", (to, text) -> to.maxQueues(count(text))),
    MAX_UNACKED(
            "N",
            "250000",
            "With this many messages unacknowledged in all, no consumer is given more than 2,000.",
            (to, text) -> to.maxUnacked(count(text))),
    MAX_TRANSACTION_SIZE(
            "SIZE",
            "256MiB",
            "The most that one transaction publishes.",
            (to, text) -> to.maxTransactionSize(size(text))),
    MAX_DELAY("TIME", "3653d", "How far ahead a message may be delayed.", (to, text) -> to.maxDelay(time(text))),
    MAX_ORDER_KEYS("N", "200000", "The most order keys held at once.", (to, text) -> to.maxOrderKeys(count(text))),
    MAX_DEDUP_IDS("N", "6000000", "The most ids in de-duplication windows.", (to, text) -> to.maxDedupIds(count(text))),
    MAX_CANCELLATIONS(
            "N",
            "2000000",
            "The most cancelled messages that are not yet due.",
            (to, text) -> to.maxCancellations(count(text))),
    LOGIN_TIMEOUT("TIME", "10s", "How long a client has to log in.", (to, text) -> to.loginTimeout(time(text)));

    static final String VARIABLE_PREFIX = "WAYPOST_";

    private final String label;
    private final @Nullable String defaultText;
    private final String meaning;
    private final BiConsumer<Waypost.Builder, String> effect;

    /** For one that has no effect by itself, and that {@link Configuration} reads. */
    Setting(String label, String meaning) {
        this(label, null, meaning, (to, text) -> {});
    }

    Setting(String label, @Nullable String defaultText, String meaning, BiConsumer<Waypost.Builder, String> effect) {
        this.label = label;
        this.defaultText = defaultText;
        this.meaning = meaning;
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
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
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
        return this == VHOST;
    }

    /** Only shown: the default that takes effect is the builder's. */
    Optional<String> defaultText() {
        return Optional.ofNullable(defaultText);
    }

    String help() {
        return defaultText == null ? meaning : meaning + " Default: " + defaultText;
    }

    /** Throws {@link IllegalArgumentException} if the text is no valid value. */
    void apply(Waypost.Builder builder, String text) {
        effect.accept(builder, text);
    }
}
