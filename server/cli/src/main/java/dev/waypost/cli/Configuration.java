package dev.waypost.cli;

import static java.util.stream.Collectors.groupingBy;

import dev.waypost.Waypost;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.TextFile;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges the settings of {@code waypost serve} into a builder. Each setting is taken whole from the first source that
 * has it: flags, variables, the TOML file, and last RabbitMQ's variables.
 */
final class Configuration {
    private static final Logger LOG = LoggerFactory.getLogger(Configuration.class);

    /** What the JVM puts into a flag or variable for bytes that the locale cannot decode. */
    private static final String UNDECODED = "\uFFFD";

    private final RabbitMqVariables rabbitMq;
    private final Map<Setting, List<SettingValue>> chosen = new EnumMap<>(Setting.class);

    Configuration(List<SettingValue> flags, EnvironmentSettings variables) {
        rabbitMq = variables.rabbitMq();
        addMissing(flags);
        addMissing(variables.values());
        single(Setting.CONFIG).map(ConfigFile::read).ifPresent(this::addMissing);
        addMissing(rabbitMq.values());
    }

    Waypost.Builder toBuilder() {
        Waypost.Builder builder = Waypost.builder();
        Setting.HTTP_PORT.apply(builder, Setting.HTTP_PORT.defaultText().orElseThrow());
        for (List<SettingValue> values : chosen.values()) {
            for (SettingValue given : values) {
                applyChecked(given, () -> given.setting().apply(builder, given.text()));
            }
        }
        addAdministrator(builder);
        single(Setting.TLS_KEY_PASSWORD_FILE).map(Configuration::readPassword).ifPresent(builder::tlsKeyPassword);
        single(Setting.CLUSTER_SECRET_FILE)
                .ifPresent(file -> applyChecked(
                        file, () -> builder.clusterSecret(readPassword(file).strip())));
        return builder;
    }

    private void addMissing(List<SettingValue> source) {
        source.stream().collect(groupingBy(SettingValue::setting)).forEach(chosen::putIfAbsent);
    }

    private Optional<SettingValue> single(Setting setting) {
        return chosen.getOrDefault(setting, List.of()).stream().findFirst();
    }

    private void addAdministrator(Waypost.Builder builder) {
        Optional<String> rabbitMqPassword = rabbitMq.value(RabbitMqVariables.PASSWORD);
        if (rabbitMqPassword.isPresent() && single(Setting.ADMIN_PASSWORD_FILE).isEmpty()) {
            addAdministrator(builder, rabbitMqPassword.get());
            return;
        }
        rabbitMqPassword.ifPresent(
                unused -> LOG.warn("ignoring {}, since admin-password-file is given", RabbitMqVariables.PASSWORD));
        requireWith(Setting.ADMIN_USER, Setting.ADMIN_PASSWORD_FILE);
        requireWith(Setting.ADMIN_PASSWORD_FILE, Setting.ADMIN_USER);
        single(Setting.ADMIN_USER).ifPresent(user -> {
            String password = readPassword(single(Setting.ADMIN_PASSWORD_FILE).orElseThrow());
            applyChecked(user, () -> builder.administrator(user.text(), password));
        });
    }

    private void addAdministrator(Waypost.Builder builder, String rabbitMqPassword) {
        String origin = "variable " + RabbitMqVariables.PASSWORD;
        if (rabbitMqPassword.contains(UNDECODED)) {
            throw CommandFailure.usage("the locale cannot decode the %s; set LC_ALL=C.UTF-8".formatted(origin));
        }
        SettingValue user = single(Setting.ADMIN_USER).orElse(new SettingValue(Setting.ADMIN_USER, "guest", origin));
        applyChecked(user, () -> builder.administrator(user.text(), rabbitMqPassword));
        LOG.info(
                "if the data folder is new, its administrator is {}, with the password in the {}", user.text(), origin);
        if (user.text().equals("guest")) {
            LOG.warn(
                    "guest can log in from loopback only; for other clients, set {} to another name",
                    RabbitMqVariables.USER);
        }
    }

    private void requireWith(Setting setting, Setting companion) {
        Optional<SettingValue> given = single(setting);
        if (given.isPresent() && single(companion).isEmpty()) {
            throw CommandFailure.usage("%s (%s) needs %s as well"
                    .formatted(setting.key(), given.get().origin(), companion.key()));
        }
    }

    private static String readPassword(SettingValue file) {
        return file.readFile(TextFile::readPassword);
    }

    private static void applyChecked(SettingValue given, Runnable use) {
        if (given.text().isBlank()) {
            throw given.invalid("must not be empty");
        }
        if (given.text().contains(UNDECODED)) {
            throw given.invalid("the locale cannot decode it; set LC_ALL=C.UTF-8, or use the TOML file");
        }
        try {
            use.run();
        } catch (IllegalArgumentException refused) {
            // The builder's message begins with the setting's name, which the error line has already.
            String name = "^" + given.setting().key() + " ";
            throw given.invalid(String.valueOf(refused.getMessage()).replaceFirst(name, ""));
        }
    }
}
