package dev.waypost.store.disk;

import java.io.IOException;
import java.nio.file.Path;

/** Turns an {@link IOException} into a {@link StoreException} that says what was tried on which path. */
final class UncheckedIo {
    private UncheckedIo() {}

    static <T> T get(String verb, Path path, Query<T> query) {
        try {
            return query.get();
        } catch (IOException failure) {
            throw new StoreException("cannot " + verb + " " + path, failure);
        }
    }

    static void run(String verb, Path path, Action action) {
        get(verb, path, () -> {
            action.run();
            return path;
        });
    }

    interface Query<T> {
        T get() throws IOException;
    }

    interface Action {
        void run() throws IOException;
    }
}
