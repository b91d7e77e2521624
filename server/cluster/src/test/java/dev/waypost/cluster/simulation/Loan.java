package dev.waypost.cluster.simulation;

import dev.waypost.cluster.log.Mark;
import dev.waypost.store.checkpoint.Checkpoints;
import dev.waypost.store.checkpoint.Pin;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.segment.Segment;
import dev.waypost.store.segment.Segments;
import dev.waypost.store.simulated.SimulatedDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Stands in for {@code SnapshotSender} and {@code SnapshotReceiver}: copies a leader's mark, and then the files of a
 * later checkpoint.
 */
final class Loan {
    private final World world;
    private final Node lender;
    private final SimulatedBroker broker;
    private final Mark mark;
    private final Pin pin;

    private boolean isAsked;

    Loan(World world, Node lender) {
        this.world = world;
        this.lender = lender;
        this.broker = lender.broker();
        this.mark = lender.applied();
        this.pin = broker.store.checkpoints().pin();
        broker.threads.runOnEngine(() -> isAsked = true);
    }

    boolean isCalledOff() {
        return !broker.equals(lender.broker());
    }

    /** Whether copying would not block: a checkpoint is due for as long as a pin waits for one. */
    boolean isReady() {
        Checkpoints checkpoints = broker.store.checkpoints();
        return isAsked && !checkpoints.isRunning() && checkpoints.dueAtMillis(world.nowMillis) > world.nowMillis;
    }

    /** The sender's threads keep running meanwhile. */
    void handTo(Node borrower) {
        boolean isEmptied = world.oneIn(3) || borrower.folder().mark().index() >= mark.index();
        Map<String, ByteBuffer> held = isEmptied ? Map.of() : borrower.inspect(() -> sealedFilesOf(borrower));
        lender.survive(() -> {
            borrower.replaceFolder(new Folder(copyUnless(held), mark));
            return true;
        });
    }

    private SimulatedDisk copyUnless(Map<String, ByteBuffer> held) {
        SimulatedDisk copy = new SimulatedDisk(world.random.nextLong());
        try (pin) {
            pin.copyTo((name, sizeBytes, content) -> {
                boolean isHeld = held.containsKey(name) && held.get(name).remaining() == sizeBytes;
                world.coverage.countIf(isHeld, "own file kept in a copy");
                ByteBuffer bytes = isHeld ? held.get(name) : ByteBuffer.wrap(content.readAllBytes());
                copy.install(name, file -> file.write(0, bytes));
            });
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        List<Segment> segments = Segments.find(copy).all();
        world.coverage.countIf(
                segments.get(segments.size() - 1).end() > mark.point().address(), "copy with an earlier mark");
        return copy;
    }

    private static Map<String, ByteBuffer> sealedFilesOf(Node node) {
        SimulatedDisk disk = node.folder().disk;
        List<String> names = disk.list().stream().filter(Segments::isFileName).toList();
        Map<String, ByteBuffer> files = new HashMap<>();
        for (String name : names.subList(0, names.size() - 1)) {
            try (DiskFile file = disk.open(name)) {
                files.put(name, file.read(0, Math.toIntExact(file.size())));
            }
        }
        return files;
    }
}
