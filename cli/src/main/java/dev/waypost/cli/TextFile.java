package dev.waypost.cli;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the file that a setting names. */
final class TextFile {
    private TextFile() {}

    /** Returns the text without a byte order mark. */
    static String read(Given path) {
        try {
            return Files.readString(Path.of(path.text())).replaceFirst("^\uFEFF", "");
        } catch (NoSuchFileException missing) {
            throw path.invalid("there is no such file");
        } catch (AccessDeniedException denied) {
            throw path.invalid("permission to read the file is denied");
        } catch (CharacterCodingException undecodable) {
            throw path.invalid("the file is not UTF-8 text; save it as UTF-8");
        } catch (IOException | InvalidPathException failure) {
            throw path.invalid("the file cannot be read: " + failure.getMessage());
        }
    }
}
