package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.cli.terminal.JsonTrees;
import dev.waypost.cli.terminal.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the command in this JVM, with variables and standard input of the test's choosing. */
final class CliRunner {
    private final Map<String, String> variables = new HashMap<>();
    private byte[] input = new byte[0];

    CliRunner set(String variable, Object value) {
        variables.put(variable, value.toString());
        return this;
    }

    /** Sets standard input for the next run only. */
    CliRunner feed(byte[] bytes) {
        input = bytes;
        return this;
    }

    /** The line is split at spaces; each further argument is one word. */
    Result run(String line, Object... words) {
        return runInto(new ByteArrayOutputStream(), line, words);
    }

    Result runInto(ByteArrayOutputStream output, String line, Object... words) {
        StringWriter errors = new StringWriter();
        Terminal terminal =
                new Terminal(variables, new ByteArrayInputStream(input), output, new PrintWriter(errors), null);
        input = new byte[0];
        Stream<String> first = line.isEmpty() ? Stream.empty() : Stream.of(line.split(" "));
        int status = Main.run(
                terminal,
                Stream.concat(first, Stream.of(words).map(String::valueOf)).toArray(String[]::new));
        return new Result(status, ByteBuffer.wrap(output.toByteArray()), errors.toString());
    }

    record Result(int status, ByteBuffer bytes, String errors) {
        String output() {
            return UTF_8.decode(bytes.duplicate()).toString();
        }

        /** The output of a run that succeeded. */
        String ok() {
            assertThat(status).as(errors).isZero();
            return output();
        }

        /** The output as lines, with the gaps between columns as single spaces. */
        List<String> rows() {
            return ok().replaceAll(" +", " ").lines().toList();
        }

        JsonNode json() throws IOException {
            return JsonTrees.parse(ok().getBytes(UTF_8));
        }

        /** The one line of a run that failed. */
        String failure(int expectedStatus) {
            assertThat(status).as(errors + output()).isEqualTo(expectedStatus);
            assertThat(errors).hasLineCount(1).startsWith("waypost: ");
            return errors.strip();
        }
    }
}
