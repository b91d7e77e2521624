package dev.waypost.store.disk;

/** The data folder failed or is damaged. The message is one line for an operator. */
public final class StoreException extends RuntimeException {
    public StoreException(String message) {
        super(message);
    }

    public StoreException(String message, Throwable cause) {
        super(message + ": " + cause, cause);
    }

    public static StoreException damaged(DiskFile file, long offset, String finding) {
        return new StoreException("%s is damaged at offset %d: %s".formatted(file.name(), offset, finding));
    }
}
