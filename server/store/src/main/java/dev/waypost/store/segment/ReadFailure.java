package dev.waypost.store.segment;

import dev.waypost.store.disk.Fault;

/** The disk refused a read. The bytes may be intact, so unlike damage this is no reason to drop anything. */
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
