package dev.waypost.cli.admin;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.Terminal;
import dev.waypost.cli.terminal.TextFile;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Reads a user's new password from a file, or has it typed twice. */
final class NewPassword {
    @Option(
            names = "--new-password-file",
            paramLabel = "FILE",
            description = "A file that holds the password, such as /dev/stdin. Without it, it is asked for.")
    private @Nullable String file;

    String read(String user, Terminal terminal) {
        if (file != null) {
            return CommandFailure.reading("--new-password-file", file, TextFile::readPassword);
        }
        String password = terminal.askSecret("New password of " + user)
                .filter(typed -> !typed.isBlank())
                .orElseThrow(() -> CommandFailure.usage("a password is needed: give --new-password-file"));
        if (!terminal.askSecret("Again").equals(Optional.of(password))) {
            throw CommandFailure.usage("the two passwords differ");
        }
        return password;
    }
}
