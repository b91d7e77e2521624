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
    public void say(String line) {
        write(Printable.line(line) + "\n");
    }

    public void print(Table table) {
        write(table.render());
    }

    /** Prints one line of JSON. */
    public void print(JsonNode json) {
        write(Json.text(json) + "\n");
    }

    /** Prints a text that may have several lines, such as a body. */
    public void printBlock(String text) {
        write(Printable.block(text) + (text.endsWith("\n") ? "" : "\n"));
    }

    /** Prints a remark on standard error, where a script that reads the results does not see it. */
    public void note(String line) {
        err.println(Printable.line(line));
        err.flush();
    }

    public Progress progress() {
        return new Progress(err, console != null, System::nanoTime);
    }

    /** Asks for a password without showing it, if there is someone to ask. */
    public Optional<String> askSecret(String prompt) {
        return Optional.ofNullable(console == null ? null : console.readPassword("%s: ", Printable.line(prompt)))
                .map(String::new);
    }

    /** Returns once the operating system has the bytes. */
    public void write(byte[] bytes) {
        try {
            out.write(bytes);
            out.flush();
        } catch (IOException failed) {
            throw Failure.of("cannot write to standard output", failed);
        }
    }

    private void write(String text) {
        write(text.getBytes(UTF_8));
    }
}
