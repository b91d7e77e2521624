package dev.waypost.cli.folder;

import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.store.disk.FolderDisk;
import dev.waypost.store.disk.ShardFolders;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Set;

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
        try {
            if (!isEmpty(folder)) {
                throw CommandFailure.of(folder + " is not empty; name a new or an empty folder");
            }
        } catch (NotDirectoryException file) {
            throw CommandFailure.of(folder + " is a file; name a new or an empty folder");
        } catch (IOException failed) {
            throw CommandFailure.of("cannot list " + folder, failed);
        }
    }

    /** A failed attempt also leaves the folders of its shards. */
    private static boolean isEmpty(Path folder) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                if (!IGNORED_FILES.contains(name) && !(ShardFolders.isName(name) && isEmpty(file))) {
                    return false;
                }
            }
        }
        return true;
    }
}
