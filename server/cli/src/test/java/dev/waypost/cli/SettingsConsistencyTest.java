package dev.waypost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.Waypost;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The builder, the flags and the manual name the same settings. */
class SettingsConsistencyTest {
    private static final Path MANUAL = Path.of("../..", "docs", "reference", "configuration.md");

    @Test
    void theManualListsEverySettingWithItsDefault() throws IOException {
        List<String> rows = Pattern.compile("(?m)^\\| `([a-z-]+)` \\| `?([^|`]+)`? \\|")
                .matcher(Files.readString(MANUAL))
                .results()
                .map(row -> row.group(1) + " = " + row.group(2))
                // A default that follows from the heap is no fixed value.
                .map(row -> row.replaceFirst("\\d+% of the heap", "none"))
                .toList();
        assertThat(rows)
                .containsExactlyInAnyOrderElementsOf(Setting.names(
                        setting -> setting.key() + " = " + setting.defaultText().orElse("none")));
    }

    @Test
    void theManualsExampleIsValid(@TempDir Path folder) throws IOException {
        String example = Files.readString(MANUAL).split("```toml", 2)[1].split("```", 2)[0];
        Path file = Files.writeString(folder.resolve("example.toml"), example);
        List<SettingValue> flags = List.of(new SettingValue(Setting.CONFIG, file.toString(), "flag"));
        assertThat(new Configuration(flags, new EnvironmentSettings(Map.of())).toBuilder())
                .hasFieldOrPropertyWithValue("options.amqpPort", 5673);
    }

    @Test
    void everyMethodOfTheBuilderHasAFlag() {
        Map<String, String> renamed = Map.ofEntries(
                Map.entry("dataDirectory", "data"),
                Map.entry("administrator", "admin-user"),
                Map.entry("firstVirtualHost", "first-vhost"),
                Map.entry("virtualHost", "vhost"),
                Map.entry("tlsKeyPassword", "tls-key-password-file"),
                Map.entry("peer", "peers"),
                Map.entry("clusterSecret", "cluster-secret-file"));
        assertThat(Arrays.stream(Waypost.Builder.class.getMethods())
                        .filter(method -> method.getReturnType() == Waypost.Builder.class)
                        .map(Method::getName)
                        .map(name -> renamed.getOrDefault(name, name))
                        .map(name -> name.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT)))
                .isNotEmpty()
                .isSubsetOf(Setting.names(Setting::key));
    }
}
