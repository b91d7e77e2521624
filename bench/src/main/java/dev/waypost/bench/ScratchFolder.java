package dev.waypost.bench;

import static java.util.Comparator.reverseOrder;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A folder that a scenario has made, and may delete. */
public record ScratchFolder(Path path) {
    public void delete() throws IOException {
        try (Stream<Path> files = Files.walk(path)) {
            for (Path file : files.sorted(reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    long sizeBytes() {
        return sizeBytes(path.toFile());
    }

    /** Uses {@link File}, for which a file that the broker deletes meanwhile counts as empty. */
    private static long sizeBytes(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Stream.of(children).mapToLong(ScratchFolder::sizeBytes).sum();
    }
}
