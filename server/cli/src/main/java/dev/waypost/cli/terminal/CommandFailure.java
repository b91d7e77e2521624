package dev.waypost.cli.terminal;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.function.Function;

/** An error that the user can correct. It ends the command with one line and an exit status. */
public class CommandFailure extends RuntimeException {
    private final Status status;

    public CommandFailure(Status status, String message) {
        super(message);
        this.status = status;
    }

    public static CommandFailure of(String message) {
        return new CommandFailure(Status.FAILED, message);
    }

    public static CommandFailure usage(String message) {
        return new CommandFailure(Status.USAGE, message);
    }

    /** For a file that cannot be read or written: {@code attempt} is like "cannot write backup.wpb". */
    public static CommandFailure of(String attempt, IOException cause) {
        return of(attempt + ": " + reason(cause));
    }

    /** Reads a file with one of {@link TextFile}'s methods. An error names the flag or variable that gave the path. */
    public static <T> T reading(String origin, String path, Function<String, T> reader) {
        try {
            return reader.apply(path);
        } catch (IllegalArgumentException wrong) {
            throw usage("invalid %s '%s': %s".formatted(origin, path, wrong.getMessage()));
        }
    }

    public Status status() {
        return status;
    }

    /** The message of a file system's exception is often the path alone. */
    private static String reason(IOException cause) {
        if (cause instanceof NoSuchFileException) {
            return "there is no such file or folder";
        }
        if (cause instanceof AccessDeniedException) {
            return "permission is denied";
        }
        return cause instanceof FileSystemException refusal && refusal.getReason() != null
                ? refusal.getReason()
                : String.valueOf(cause.getMessage());
    }

    public enum Status {
        FAILED(1),
        USAGE(2),
        UNREACHABLE(3),
        DAMAGED(4);

        private final int code;

        Status(int code) {
            this.code = code;
        }

        public int code() {
            return code;
        }
    }
}
