package dev.waypost.cli;

import static java.util.Map.entry;

import dev.waypost.cli.terminal.CommandFailure;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Recognises a {@code rabbitmq.conf}, and names the Waypost setting for each of its keys. No value is shown, since it
 * may be a password.
 */
final class RabbitMqConf {
    private static final Pattern KEY = Pattern.compile("^\\h*([\\w.$-]{1,200})\\h*=", Pattern.MULTILINE);
    private static final Pattern ERLANG_TERMS = Pattern.compile("^[\\h\\[]*\\{\\s*rabbit\\w*\\s*,", Pattern.MULTILINE);
    private static final String NO_SETTING = "no setting";

    /** Waypost's settings, by a pattern for RabbitMQ's key. The first match counts. */
    private static final List<Map.Entry<String, String>> COUNTERPARTS = List.of(
            entry("listeners\\.(tcp|ssl).*", keys(Setting.AMQP_PORT, Setting.BIND)),
            entry("management\\.(tcp|ssl|listener)\\.port", keys(Setting.HTTP_PORT)),
            entry("management\\.(tcp|ssl|listener)\\.ip", keys(Setting.BIND)),
            entry("management\\.http\\.max_body_size", keys(Setting.MAX_REQUEST_SIZE)),
            entry("prometheus\\.tcp\\.port", keys(Setting.METRICS_PORT)),
            entry("(ssl_options|management\\.ssl)\\.certfile", keys(Setting.TLS_CERTIFICATE)),
            entry("(ssl_options|management\\.ssl)\\.keyfile", keys(Setting.TLS_KEY)),
            entry("(ssl_options|management\\.ssl)\\.password", keys(Setting.TLS_KEY_PASSWORD_FILE)),
            entry("(ssl_options|management\\.ssl)\\.cacertfile", keys(Setting.TLS_CLIENT_CA)),
            entry("ssl_options\\.(verify|fail_if_no_peer_cert)", keys(Setting.TLS_CLIENT_CERTIFICATES)),
            entry("ssl_cert_login_from", keys(Setting.TLS_USER_FROM)),
            entry("default_user|loopback_users.*", keys(Setting.ADMIN_USER)),
            entry("default_pass", keys(Setting.ADMIN_PASSWORD_FILE)),
            entry("default_vhost", keys(Setting.FIRST_VHOST)),
            entry(
                    "(management\\.)?load_definitions|definitions\\.(local\\.path|import_backend)",
                    keys(Setting.DEFINITIONS)),
            entry("default_(users|user_tags|permissions|queue_type).*", keys(Setting.DEFINITIONS)),
            entry("disk_free_limit.*", keys(Setting.MIN_FREE_DISK)),
            entry("max_message_size", keys(Setting.MAX_MESSAGE_SIZE)),
            entry("channel_max", keys(Setting.MAX_CHANNELS)),
            entry("(ranch_)?connection_max", keys(Setting.MAX_CONNECTIONS)),
            entry("cluster_queue_limit", keys(Setting.MAX_QUEUES)),
            entry("cluster_exchange_limit", keys(Setting.MAX_EXCHANGES)),
            entry("consumer_timeout", keys(Setting.CONSUMER_TIMEOUT)),
            entry("(ssl_)?handshake_timeout", keys(Setting.LOGIN_TIMEOUT)),
            entry("cluster_formation\\..*", keys(Setting.NODE, Setting.PEERS)),
            entry("vm_memory_high_watermark.*|total_memory_available_override_value", "-Xmx in JAVA_OPTS"),
            entry("log\\.(.*\\.)?level", "-Dorg.slf4j.simpleLogger.defaultLogLevel in JAVA_OPTS"),
            entry(
                    "heartbeat|frame_max|(auth|cluster|collect|queue|quorum|classic|tcp|ssl)_.*|(log|management|prometheus)\\..*",
                    NO_SETTING));

    private RabbitMqConf() {}

    /** Throws if the text is RabbitMQ's configuration. A file with any of Waypost's own keys is not. */
    static void refuse(String path, String text) {
        List<String> keys =
                KEY.matcher(text).results().map(key -> key.group(1)).distinct().toList();
        if (keys.stream().anyMatch(Setting.names(Setting::key)::contains)) {
            return;
        }
        if (keys.isEmpty() && ERLANG_TERMS.matcher(text).find()) {
            throw CommandFailure.usage(
                    path
                            + " is RabbitMQ's configuration in Erlang terms, but config takes a TOML file of Waypost's settings; see 'waypost serve --help'");
        }
        if (keys.stream()
                .anyMatch(key ->
                        path.endsWith("rabbitmq.conf") || counterpartOf(key).isPresent())) {
            String advice = keys.stream()
                    .map(key -> key + " -> " + counterpartOf(key).orElse(NO_SETTING))
                    .collect(Collectors.joining("; "));
            throw CommandFailure.usage(path + " is a rabbitmq.conf, but config takes a TOML file of Waypost's settings."
                    + " For its keys, use: " + advice);
        }
    }

    private static Optional<String> counterpartOf(String key) {
        String plain = key.toLowerCase(Locale.ROOT);
        return COUNTERPARTS.stream()
                .filter(row -> plain.matches(row.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private static String keys(Setting... settings) {
        return Stream.of(settings).map(Setting::key).collect(Collectors.joining(" and "));
    }
}
