package dev.waypost.cli;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.TextFile;
import java.util.ArrayList;
import java.util.List;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/** Reads settings from a TOML file. */
final class ConfigFile {
    private ConfigFile() {}

    static List<SettingValue> read(SettingValue path) {
        String text = path.readFile(TextFile::read);
        RabbitMqConf.refuse(path.text(), text);
        TomlParseResult toml = Toml.parse(text);
        if (toml.hasErrors()) {
            TomlParseError error = toml.errors().get(0);
            throw CommandFailure.usage("%s line %d is not valid TOML: %s. A line is like: history-age = \"72h\""
                    .formatted(path.text(), error.position().line(), error.getMessage()));
        }
        List<SettingValue> given = new ArrayList<>();
        for (var entry : toml.entrySet()) {
            TomlPosition position = toml.inputPositionOf(List.of(entry.getKey()));
            String origin = position == null ? path.text() : path.text() + " line " + position.line();
            if (entry.getValue() instanceof TomlTable) {
                throw CommandFailure.usage("%s: '%s' is a table, but settings are plain keys at the top level"
                        .formatted(origin, entry.getKey()));
            }
            Setting setting = settingOf(entry.getKey(), origin);
            List<Object> values = setting.isList() && entry.getValue() instanceof TomlArray array
                    ? array.toList()
                    : List.of(entry.getValue());
            values.forEach(value -> given.add(scalar(setting, value, origin)));
        }
        return given;
    }

    private static Setting settingOf(String key, String origin) {
        Setting setting = Setting.find(Setting::key, key)
                .orElseThrow(() -> CommandFailure.usage(
                        origin + ": " + NameSuggestion.describeUnknown("key", key, Setting.names(Setting::key))));
        if (setting == Setting.CONFIG) {
            throw CommandFailure.usage(origin + ": config is a flag or a variable; a file cannot name another");
        }
        return setting;
    }

    private static SettingValue scalar(Setting setting, Object value, String origin) {
        if (value instanceof String || value instanceof Long) {
            return new SettingValue(setting, value.toString(), origin);
        }
        throw CommandFailure.usage(
                "invalid %s (%s): must be a text in quotes or a whole number".formatted(setting.key(), origin));
    }
}
