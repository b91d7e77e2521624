package dev.waypost.cluster.simulation;

import dev.waypost.cluster.log.Chain;
import dev.waypost.cluster.log.Mark;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.simulated.SimulatedDisk;
import java.util.TreeMap;

/** What a node keeps through a power cut, apart from Raft's log: the broker's files, and a mark. */
final class Folder {
    static final Mark FIRST_MARK = new Mark(0, -1, Chain.Point.START, new TreeMap<>());

    final SimulatedDisk disk;

    private byte[] mark;

    Folder(SimulatedDisk disk, Mark mark) {
        this.disk = disk;
        this.mark = mark.write().toByteArray();
    }

    Mark mark() {
        return Mark.read(new Decoder(mark));
    }

    void save(Mark later) {
        mark = later.write().toByteArray();
    }
}
