package dev.waypost.store.segment;

import dev.waypost.store.disk.FileFault;

/** The disk refused a read. The bytes may be intact, so unlike damage this is no reason to drop anything. */
public final class ReadFailure extends RuntimeException {
    private final FileFault fault;

    ReadFailure(FileFault fault) {
        super(fault.message());
        this.fault = fault;
    }

    public FileFault fault() {
        return fault;
    }
}
