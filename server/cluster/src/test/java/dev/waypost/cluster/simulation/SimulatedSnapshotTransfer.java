package dev.waypost.cluster.simulation;

import dev.waypost.cluster.log.JournalLog;
import dev.waypost.cluster.log.SnapshotMark;
import dev.waypost.store.checkpoint.CheckpointPin;
import dev.waypost.store.checkpoint.Checkpointer;
import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.segment.JournalSegments;
import dev.waypost.store.segment.Segment;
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
final class SimulatedSnapshotTransfer {
    private final ClusterRunContext context;
    private final SimulatedNode sender;
    private final SimulatedBroker broker;
    private final SnapshotMark mark;
    private final CheckpointPin pin;

    private boolean isAsked;

    SimulatedSnapshotTransfer(ClusterRunContext context, SimulatedNode sender) {
        this.context = context;
        this.sender = sender;
        this.broker = sender.broker();
        this.mark = sender.log().committedMark();
        this.pin = broker.store.checkpointer().pin();
        broker.threads.runOnEngine(() -> isAsked = true);
    }

    boolean isCancelled() {
        return !broker.equals(sender.broker());
    }

    /** Whether copying would not block: a checkpoint is due for as long as a pin waits for one. */
    boolean isReady() {
        Checkpointer checkpointer = broker.store.checkpointer();
        return isAsked && !checkpointer.isRunning() && checkpointer.dueAtMillis(context.nowMillis) > context.nowMillis;
    }

    /** The sender's threads keep running meanwhile. */
    void sendTo(SimulatedNode receiver) {
        JournalLog log = receiver.log();
        boolean isEmptied = context.oneIn(3) || log == null || log.reaches(mark.term(), mark.index());
        Map<String, ByteBuffer> held = isEmptied ? Map.of() : receiver.inspect(() -> sealedFilesOf(receiver));
        sender.runOrFail(() -> {
            SimulatedDisk copy = copyUnless(held);
            // A real leader keeps far more of its log while it sends, so that compaction stays behind the mark.
            if (JournalSegments.find(copy).all().stream()
                    .anyMatch(segment ->
                            !segment.packed() && segment.base() <= mark.address() && mark.address() <= segment.end())) {
                receiver.replaceFolder(copy, mark);
            }
            return true;
        });
    }

    private SimulatedDisk copyUnless(Map<String, ByteBuffer> held) {
        SimulatedDisk copy = new SimulatedDisk(context.random.nextLong());
        try (pin) {
            pin.copyTo((name, sizeBytes, content) -> {
                boolean isHeld = held.containsKey(name) && held.get(name).remaining() == sizeBytes;
                context.coverage.countIf(isHeld, "own file kept in a copy");
                ByteBuffer bytes = isHeld ? held.get(name) : ByteBuffer.wrap(content.readAllBytes());
                copy.writeAtomically(name, file -> file.write(0, bytes));
            });
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        List<Segment> segments = JournalSegments.find(copy).all();
        context.coverage.countIf(segments.get(segments.size() - 1).end() > mark.address(), "copy with an earlier mark");
        return copy;
    }

    private static Map<String, ByteBuffer> sealedFilesOf(SimulatedNode node) {
        SimulatedDisk disk = node.disk();
        List<String> names =
                disk.list().stream().filter(JournalSegments::isFileName).toList();
        Map<String, ByteBuffer> files = new HashMap<>();
        for (int i = 0;
                i + 1 < names.size()
                        && JournalSegments.baseOf(names.get(i + 1))
                                <= node.log().committed().address();
                i++) {
            String name = names.get(i);
            try (DiskFile file = disk.open(name)) {
                files.put(name, file.read(0, Math.toIntExact(file.size())));
            }
        }
        return files;
    }
}
