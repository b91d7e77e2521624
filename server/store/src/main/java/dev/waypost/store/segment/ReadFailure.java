package dev.waypost.store.segment;

import dev.waypost.store.disk.Fault;

/** The disk refused a read. Unlike with damage, the bytes may be intact, so nothing may be given up for it. */
public final class ReadFailure extends RuntimeException {
    private final Fault fault;

    ReadFailure(Fault fault) {
        super(fault.sentence());
        this.fault = fault;
    }

    public Fault fault() {
        return fault;
    }
}
