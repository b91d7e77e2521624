package dev.waypost.bench.scale;

import static java.util.Objects.requireNonNull;

import dev.waypost.bench.ExternalProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A running broker's data folder, whose files show what checkpoints and compaction have done. */
record DataFiles(Path folder) {
    /** The journal's files that have not been compacted. */
    List<String> segments() {
        return namesEndingIn(".log");
    }

    List<String> packedSegments() {
        return namesEndingIn(".packed");
    }

    /** The time in milliseconds, or 0 before the first checkpoint. */
    long lastCheckpointAt() {
        return folder.resolve("checkpoint").toFile().lastModified();
    }

    /** Needs GNU's {@code dd}, but no privilege, and leaves other programs' files in the cache. */
    void dropFromPageCache() throws IOException, InterruptedException {
        for (String name : namesEndingIn(".log", ".packed", ".pages")) {
            ExternalProgram.run(
                    "dd",
                    "of=" + folder.resolve(name),
                    "oflag=nocache",
                    "conv=nocreat,notrunc,fdatasync",
                    "count=0",
                    "status=none");
        }
    }

    private List<String> namesEndingIn(String... endings) {
        return Stream.of(requireNonNull(folder.toFile().list()))
                .filter(name -> Stream.of(endings).anyMatch(name::endsWith))
                .toList();
    }
}
