package dev.waypost.cli.api;

import dev.waypost.cli.terminal.Subcommand;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A command that works on a running broker. */
@Command(
        footer = {
            "",
            "--url is also the variable WAYPOST_URL, and so on down to --key-file.",
            "The password may be in WAYPOST_PASSWORD instead of a file."
        })
public abstract class RemoteCommand extends Subcommand {
    @Mixin
    private final LoginOptions login = new LoginOptions();

    private @Nullable ApiClient api;

    protected ApiClient api() {
        if (api == null) {
            api = login.api(terminal);
        }
        return api;
    }

    /** For a command that takes several brokers in place of {@code --url}. */
    protected List<ApiClient> apisAt(String flag, List<String> urls) {
        return login.apisAt(flag, urls, terminal);
    }
}
