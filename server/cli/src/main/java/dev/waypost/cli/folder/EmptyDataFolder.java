package dev.waypost.cli.folder;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.store.disk.FolderDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;

/** Makes sure that the target of a restore or a salvage is a new or empty folder. */
final class EmptyDataFolder {
    /** What a fresh file system has, and what a failed attempt leaves. A folder with only these counts as empty. */
    private static final Set<String> IGNORED_FILES = Set.of("lost+found", "lock");

    private EmptyDataFolder() {}

    /** Creates the folder if it is missing. */
    static FolderDisk lock(Path folder) {
        requireEmpty(folder);
        return FolderDisk.lock(folder);
    }

    static void requireEmpty(Path folder) {
        if (!Files.exists(folder)) {
            return;
        }
        try (Stream<Path> files = Files.list(folder)) {
            if (!files.allMatch(
                    file -> IGNORED_FILES.contains(file.getFileName().toString()))) {
                throw CommandFailure.of(folder + " is not empty; name a new or an empty folder");
            }
        } catch (NotDirectoryException file) {
            throw CommandFailure.of(folder + " is a file; name a new or an empty folder");
        } catch (IOException failed) {
            throw CommandFailure.of("cannot list " + folder, failed);
        }
    }
}
