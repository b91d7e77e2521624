package dev.waypost.store.disk;

import java.nio.file.NoSuchFileException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The data folder failed or is damaged. The message is one line for an operator. */
public final class StoreException extends RuntimeException {
    private @Nullable FileFault fault;
    private boolean isMissing;

    public StoreException(String message) {
        super(message);
    }

    StoreException(String message, Throwable cause) {
        super(message + ": " + cause, cause);
        isMissing = cause instanceof NoSuchFileException;
    }

    public static StoreException damaged(DiskFile file, long offset, String finding) {
        FileFault fault = new FileFault(file.name(), offset, finding);
        StoreException damage = new StoreException(fault.message());
        damage.fault = fault;
        return damage;
    }

    /** A file, or a part of the journal, that has to be there and is not. */
    public static StoreException missing(String message) {
        StoreException loss = new StoreException(message);
        loss.isMissing = true;
        return loss;
    }

    /** Whether data is damaged or missing, so that a good copy would help. It would not with a full disk, say. */
    public boolean isDamage() {
        return fault != null || isMissing;
    }

    /** The failure of a read, as a fault of that file. */
    public FileFault asFaultOf(String file) {
        return fault != null ? fault : new FileFault(file, 0, String.valueOf(getMessage()));
    }

    /** Null unless the failure is damage to a file's content. */
    public @Nullable FileFault fault() {
        return fault;
    }

    /** Decodes bytes that have passed their checksum. If they are malformed all the same, reports file and offset. */
    public static void decode(DiskFile file, long offset, Runnable decoding) {
        try {
            decoding.run();
        } catch (IndexOutOfBoundsException | ArithmeticException malformed) {
            StoreException damage = damaged(file, offset, "what is there passes its checksum, but is malformed");
            damage.initCause(malformed);
            throw damage;
        }
    }

    /** Runs a read; if that meets damage, reports it and returns null. Any other failure is thrown. */
    public static <T> @Nullable T unlessDamaged(Supplier<T> read, Consumer<FileFault> faults) {
        try {
            return read.get();
        } catch (StoreException failed) {
            if (failed.fault == null) {
                throw failed;
            }
            faults.accept(failed.fault);
            return null;
        }
    }
}
