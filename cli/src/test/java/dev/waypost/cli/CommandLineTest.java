package dev.waypost.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.Waypost;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    private final StringWriter output = new StringWriter();
    private final StringWriter errors = new StringWriter();

    @Test
    void printsItsVersion() {
        assertThat(run("--version")).isZero();
        assertThat(output.toString().strip()).isEqualTo("Waypost " + Waypost.version());
    }

    @Test
    void theHelpListsEveryFlag() {
        assertThat(run("serve --help")).isZero();
        assertThat(output.toString()).contains(Setting.names(Setting::flag));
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
        assertThat(run(arguments)).isEqualTo(2);
        assertThat(errors.toString()).hasLineCount(1).startsWith("waypost: ").contains(message);
    }

    /** The wrong variable keeps a broker from starting, should a mistake go unnoticed. */
    private int run(String arguments) {
        return Main.commandLine(Map.of("WAYPOST_LOGIN_TIMEOUT", "never"))
                .setOut(new PrintWriter(output))
                .setErr(new PrintWriter(errors))
                .execute(arguments.isEmpty() ? new String[0] : arguments.split(" ", -1));
    }
}
