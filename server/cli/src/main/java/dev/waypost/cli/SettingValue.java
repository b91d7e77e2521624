package dev.waypost.cli;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.TextFile;
import java.util.function.UnaryOperator;

/**
 * A setting's value as the user wrote it.
 *
 * @param origin where it was written, such as {@code flag --data} or {@code waypost.toml line 3}
 */
record SettingValue(Setting setting, String text, String origin) {
    /** Reads the file that this value names, with one of {@link TextFile}'s methods. */
    String readFile(UnaryOperator<String> reader) {
        try {
            return reader.apply(text);
        } catch (IllegalArgumentException wrong) {
            throw invalid(String.valueOf(wrong.getMessage()));
        }
    }

    CommandFailure invalid(String reason) {
        return CommandFailure.usage("invalid %s '%s' (%s): %s".formatted(setting.key(), text, origin, reason));
    }
}
