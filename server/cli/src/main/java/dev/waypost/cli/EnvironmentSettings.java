package dev.waypost.cli;

import dev.waypost.cli.api.ClientVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads settings from the environment. Other programs write there too, so an unknown name is only a warning. */
final class EnvironmentSettings {
    // Kubernetes sets these for each service. One named waypost-amqp even sets WAYPOST_AMQP_PORT, to a tcp:// address.
    private static final Pattern SERVICE_LINK_NAME =
            Pattern.compile(".*_(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT_\\d+_(TCP|UDP|SCTP)(_.+)?)");
    private static final Pattern SERVICE_LINK = Pattern.compile(".*_PORT=(tcp|udp|sctp)://.*");

    private final List<SettingValue> values = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    private final RabbitMqVariables rabbitMq;

    EnvironmentSettings(Map<String, String> environment) {
        rabbitMq = new RabbitMqVariables(environment);
        warnings.addAll(rabbitMq.warnings());
        new TreeMap<>(environment).forEach((name, text) -> {
            if (name.startsWith(Setting.VARIABLE_PREFIX) && !isServiceLink(name, text)) {
                Setting.find(Setting::variable, name).ifPresentOrElse(setting -> add(setting, text), () -> warn(name));
            }
        });
    }

    List<SettingValue> values() {
        return values;
    }

    RabbitMqVariables rabbitMq() {
        return rabbitMq;
    }

    List<String> warnings() {
        return warnings;
    }

    private static boolean isServiceLink(String name, String text) {
        return SERVICE_LINK_NAME.matcher(name).matches()
                || SERVICE_LINK.matcher(name + "=" + text).matches();
    }

    private void add(Setting setting, String text) {
        for (String value : setting.isList() ? List.of(text.split(",", -1)) : List.of(text)) {
            // Templates leave a variable empty to mean that it is not set.
            if (!value.isBlank()) {
                values.add(new SettingValue(setting, value.strip(), "variable " + setting.variable()));
            }
        }
    }

    private void warn(String name) {
        if (Arrays.stream(ClientVariable.values())
                .noneMatch(other -> other.variable().equals(name))) {
            warnings.add(
                    "ignoring " + NameSuggestion.describeUnknown("variable", name, Setting.names(Setting::variable)));
        }
    }
}
