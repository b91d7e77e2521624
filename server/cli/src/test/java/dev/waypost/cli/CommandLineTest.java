package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.Waypost;
import dev.waypost.cli.api.ClientVariable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    /** The invalid variable keeps a broker from starting if a test's mistake goes unnoticed. */
    private final CliRunner cli = new CliRunner().set("WAYPOST_LOGIN_TIMEOUT", "never");

    @Test
    void printsItsVersion() {
        assertThat(cli.run("--version").ok().strip()).isEqualTo("Waypost " + Waypost.version());
    }

    @Test
    void theHelpListsEveryFlag() {
        assertThat(cli.run("serve --help").ok()).contains(Setting.names(Setting::flag));
    }

    @Test
    void theHelpAndTheManualListEveryCommand() throws IOException {
        assertThat(cli.run("--help").ok()).contains(Subcommands.names());
        assertThat(Files.readString(Path.of("../..", "docs", "reference", "cli.md")))
                .contains(Subcommands.names().stream().map(name -> "`" + name).toList());
    }

    @Test
    void serveLeavesTheOtherCommandsVariablesAlone() {
        assertThat(new EnvironmentSettings(Arrays.stream(ClientVariable.values())
                        .collect(Collectors.toMap(ClientVariable::variable, unused -> "x"))))
                .satisfies(variables -> {
                    assertThat(variables.warnings()).isEmpty();
                    assertThat(variables.values()).isEmpty();
                });
    }

    @ParameterizedTest
    @CsvSource({
        "red, redrive",
        "users set-p, set-password",
        "search --state unr, unroutable",
        "queues purge --dry, --dry-run"
    })
    @DisabledOnOs(OS.WINDOWS)
    void bashCompletesCommandsFlagsAndValues(String typed, String completed, @TempDir Path folder) throws IOException {
        Path script = Files.writeString(
                folder.resolve("completion.bash"), cli.run("completion").ok());
        Process bash = new ProcessBuilder(
                        "bash",
                        "-c",
                        "source \"$0\"; COMP_LINE=$1; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_waypost; echo ${COMPREPLY[@]}",
                        script.toString(),
                        "waypost " + typed)
                .start();
        assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8).strip())
                .isEqualTo(completed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                          | Missing required subcommand
            serv                        | unknown command 'serv'; the nearest known one is 'serve'
            --data x serve              | flag '--data' needs a command before it: serve
            serve --amqp-prot=1         | unknown flag '--amqp-prot'; the nearest known one is '--amqp-port'
            serve extra                 | unexpected argument 'extra'
            serve --data                | Missing required parameter for option '--data'
            serve --data a --data b     | should be specified only once
            serve --http-port 70000     | invalid http-port '70000' (flag --http-port): is too large
            serve --history-age soon    | invalid history-age 'soon' (flag --history-age): must be a time such as
            serve --config missing.toml | invalid config 'missing.toml' (flag --config): there is no such file
            serve                       | invalid login-timeout 'never' (variable WAYPOST_LOGIN_TIMEOUT)
            """)
    void aMistakeIsOneLineAndStatusTwo(String arguments, String message) {
        assertThat(cli.run(arguments).failure(2)).contains(message);
    }
}
