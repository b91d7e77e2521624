package dev.waypost.cli.terminal;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file that the user names. Each method throws {@link IllegalArgumentException} with what is wrong. */
public final class TextFile {
    private TextFile() {}

    /** Returns the text without a byte order mark. */
    public static String read(String path) {
        try {
            return Files.readString(Path.of(path)).replaceFirst("^\uFEFF", "");
        } catch (NoSuchFileException missing) {
            throw new IllegalArgumentException("there is no such file", missing);
        } catch (AccessDeniedException denied) {
            throw new IllegalArgumentException("permission to read the file is denied", denied);
        } catch (CharacterCodingException undecodable) {
            throw new IllegalArgumentException("the file is not UTF-8 text; save it as UTF-8", undecodable);
        } catch (IOException | InvalidPathException failure) {
            throw new IllegalArgumentException("the file cannot be read: " + failure.getMessage(), failure);
        }
    }

    public static String readPassword(String path) {
        String password = read(path).strip();
        if (password.isEmpty()) {
            throw new IllegalArgumentException("the file is empty");
        }
        if (password.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(
                    "the file must hold the password alone, on one line, without control characters");
        }
        return password;
    }
}
