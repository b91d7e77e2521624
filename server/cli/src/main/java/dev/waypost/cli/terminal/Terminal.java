package dev.waypost.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The environment and the standard streams of one run of the command. Results go to standard output, in UTF-8; all else
 * goes to standard error.
 *
 * @param out unlike {@code System.out}, it reports a failed write
 * @param console null unless a person is at the keyboard
 */
public record Terminal(
        Map<String, String> environment,
        InputStream in,
        OutputStream out,
        PrintWriter err,
        @Nullable Console console) {

    public static Terminal system() {
        return new Terminal(
                System.getenv(),
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new PrintWriter(System.err, true, UTF_8),
                System.console());
    }

    /** Templates leave a variable empty to mean that it is not set. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }

    /** Prints one line. Line breaks and control characters in it are escaped. */
    public void printLine(String line) {
        write(ControlCharacters.escapeLine(line) + "\n");
    }

    public void print(TextTable table) {
        write(table.render());
    }

    /** Prints one line of JSON. */
    void print(JsonNode json) {
        write(JsonTrees.text(json) + "\n");
    }

    /** Prints a text that may have several lines, such as a body. */
    public void printBlock(String text) {
        write(ControlCharacters.escapeBlock(text) + (text.endsWith("\n") ? "" : "\n"));
    }

    /** Prints a remark on standard error, where a script that reads the results does not see it. */
    public void printNote(String line) {
        err.println(ControlCharacters.escapeLine(line));
        err.flush();
    }

    public ProgressLine progress() {
        return new ProgressLine(err, console != null, System::nanoTime);
    }

    /** Asks for a password without showing it, if there is someone to ask. */
    public Optional<String> askSecret(String prompt) {
        return Optional.ofNullable(
                        console == null ? null : console.readPassword("%s: ", ControlCharacters.escapeLine(prompt)))
                .map(String::new);
    }

    /** Returns once the operating system has the bytes. */
    public void write(byte[] bytes) {
        try {
            out.write(bytes);
            out.flush();
        } catch (IOException failed) {
            throw CommandFailure.of("cannot write to standard output", failed);
        }
    }

    private void write(String text) {
        write(text.getBytes(UTF_8));
    }
}
