package dev.waypost.broker;

import dev.waypost.engine.api.message.LogText;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** The content of a {@code definitions} file, and the name by which logs and errors call it. */
@SuppressWarnings("ArrayRecordComponent") // It is neither compared nor changed.
public record DefinitionsSource(String name, byte[] json) {
    private static final long MAX_FILE_BYTES = 64 << 20;

    /** Throws one line for the user. */
    public static DefinitionsSource read(Path file) throws IOException {
        try {
            if (Files.size(file) > MAX_FILE_BYTES) {
                throw new IOException("it has more than %d bytes".formatted(MAX_FILE_BYTES));
            }
            return new DefinitionsSource(file.toString(), Files.readAllBytes(file));
        } catch (NoSuchFileException missing) {
            throw cannotImport(file.toString(), "there is no such file");
        } catch (AccessDeniedException denied) {
            throw cannotImport(file.toString(), "permission denied");
        } catch (IOException failure) {
            throw cannotImport(file.toString(), String.valueOf(failure.getMessage()));
        }
    }

    public static IOException cannotImport(String name, String reason) {
        return new IOException("cannot import the definitions in %s: %s".formatted(name, LogText.escape(reason)));
    }
}
