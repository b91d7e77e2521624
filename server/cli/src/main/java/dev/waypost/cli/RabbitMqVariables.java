package dev.waypost.cli;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The variables with which RabbitMQ's deployments set up a new data folder. Waypost's own settings override them. */
record RabbitMqVariables(Map<String, String> environment) {
    static final String USER = "RABBITMQ_DEFAULT_USER";
    static final String PASSWORD = "RABBITMQ_DEFAULT_PASS";
    private static final String VHOST = "RABBITMQ_DEFAULT_VHOST";

    /** A RabbitMQ server's other variables, which get a warning. The rest of {@code RABBITMQ_*} is for clients. */
    private static final Map<String, Setting> IGNORED = new TreeMap<>(Map.of(
            "RABBITMQ_DEFAULT_USER_FILE", Setting.ADMIN_USER,
            "RABBITMQ_DEFAULT_PASS_FILE", Setting.ADMIN_PASSWORD_FILE,
            "RABBITMQ_CONFIG_FILE", Setting.CONFIG,
            "RABBITMQ_NODE_PORT", Setting.AMQP_PORT,
            "RABBITMQ_NODE_IP_ADDRESS", Setting.BIND,
            "RABBITMQ_NODENAME", Setting.NODE,
            "RABBITMQ_MNESIA_BASE", Setting.DATA,
            "RABBITMQ_MNESIA_DIR", Setting.DATA,
            "RABBITMQ_ERLANG_COOKIE", Setting.CLUSTER_SECRET_FILE));

    Optional<String> value(String name) {
        return Optional.ofNullable(environment.get(name)).filter(text -> !text.isBlank());
    }

    /** Without the password, which has no setting and is never shown. */
    List<SettingValue> values() {
        return Stream.concat(values(USER, Setting.ADMIN_USER), values(VHOST, Setting.FIRST_VHOST))
                .toList();
    }

    List<String> warnings() {
        return IGNORED.entrySet().stream()
                .filter(variable -> value(variable.getKey()).isPresent())
                .map(variable -> "ignoring RabbitMQ's variable %s; use %s"
                        .formatted(variable.getKey(), variable.getValue().variable()))
                .toList();
    }

    private Stream<SettingValue> values(String name, Setting setting) {
        return value(name).stream().map(text -> new SettingValue(setting, text.strip(), "variable " + name));
    }
}
