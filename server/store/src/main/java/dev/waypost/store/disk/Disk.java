package dev.waypost.store.disk;

import java.util.List;
import java.util.function.Consumer;

/**
 * One flat folder of files, usable from any thread. Every failure is a {@link StoreException}.
 *
 * <p>A crash may undo any write since its file's last sync, and any change of names since the folder's.
 */
public interface Disk {
    String UNFINISHED_SUFFIX = ".tmp";

    List<String> list();

    /** Opens a file that exists. */
    DiskFile open(String name);

    /** Opens a new, empty file, in place of any of that name. */
    DiskFile create(String name);

    void rename(String from, String to);

    void delete(String name);

    void syncFolder();

    /** Puts a file in place durably, so that a crash leaves either all of it or what was there before. */
    default void install(String name, Consumer<DiskFile> content) {
        try (DiskFile file = create(name + UNFINISHED_SUFFIX)) {
            content.accept(file);
            file.sync();
        }
        rename(name + UNFINISHED_SUFFIX, name);
        syncFolder();
    }
}
