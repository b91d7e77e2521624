package dev.waypost.store.disk;

import java.util.List;
import java.util.function.Consumer;

/**
 * One flat folder of files, usable from any thread. Every failure is a {@link StoreException}.
 *
 * <p>A crash may undo any write since its file's last sync, and any change of names since the folder's.
 */
public interface Disk {
    String TEMP_SUFFIX = ".tmp";

    List<String> list();

    /** Opens a file that exists. */
    DiskFile open(String name);

    /** Creates an empty file, replacing any file of that name. */
    DiskFile create(String name);

    void rename(String from, String to);

    void delete(String name);

    void syncFolder();

    /** Writes a file durably and atomically: a crash leaves either the whole new file or the previous one. */
    default void writeAtomically(String name, Consumer<DiskFile> content) {
        try (DiskFile file = create(name + TEMP_SUFFIX)) {
            content.accept(file);
            file.sync();
        }
        rename(name + TEMP_SUFFIX, name);
        syncFolder();
    }
}
