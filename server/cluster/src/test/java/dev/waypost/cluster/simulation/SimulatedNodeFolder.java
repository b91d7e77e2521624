package dev.waypost.cluster.simulation;

import dev.waypost.cluster.log.BatchAssembler;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.TreeMap;

/** What a node keeps through a power cut, apart from Raft's log: the broker's files, and a mark. */
final class SimulatedNodeFolder {
    static final SnapshotMark FIRST_MARK = new SnapshotMark(0, -1, BatchAssembler.ResumePoint.START, new TreeMap<>());

    final SimulatedDisk disk;

    private byte[] mark;

    SimulatedNodeFolder(SimulatedDisk disk, SnapshotMark mark) {
        this.disk = disk;
        this.mark = mark.write().toByteArray();
    }

    SnapshotMark mark() {
        return SnapshotMark.read(new Decoder(mark));
    }

    void save(SnapshotMark later) {
        mark = later.write().toByteArray();
    }
}
