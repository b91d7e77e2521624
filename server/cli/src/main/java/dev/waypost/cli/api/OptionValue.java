package dev.waypost.cli.api;

import dev.waypost.cli.terminal.Terminal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The value of an option, or else of its environment variable.
 *
 * @param origin the name of the flag or variable that gave it
 */
record OptionValue(String text, String origin) {
    static Optional<OptionValue> of(ClientVariable setting, @Nullable String option, Terminal terminal) {
        return option != null
                ? Optional.of(new OptionValue(option.strip(), setting.flag()))
                : terminal.variable(setting.variable()).map(text -> new OptionValue(text.strip(), setting.variable()));
    }
}
