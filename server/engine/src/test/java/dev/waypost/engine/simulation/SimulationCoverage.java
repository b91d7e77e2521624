package dev.waypost.engine.simulation;

import dev.waypost.store.disk.DiskFile;
import dev.waypost.store.disk.FileFormat;
import dev.waypost.store.simulated.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts what happened over some runs, so that a test can tell that they reached what they are meant to. */
public final class SimulationCoverage {
    private static final int BATCH_FLAGS_AT = 6;
    private static final int BATCH_LENGTH_AT = 8;
    private static final int BATCH_HEADER_BYTES = 48;

    private final Map<String, Long> counts = new TreeMap<>();
    private String lastPacked = "";

    public Map<String, Long> counts() {
        return counts;
    }

    /** Counts a request or an event under the name of its type. */
    void count(Object requestOrEvent) {
        countIf(true, requestOrEvent.getClass().getSimpleName());
    }

    public void countIf(boolean happened, String name) {
        if (happened) {
            counts.merge(name, 1L, Long::sum);
        }
    }

    /** Tells from the disk's traffic what the store does. Reads count only after recovery. */
    public void countAccess(SimulatedDisk.Access access, String file, boolean recovering) {
        switch (access) {
            case RENAME -> {
                countIf(file.endsWith(".log") && !recovering, "segment roll");
                countIf(file.endsWith(".packed"), "segment packed");
                lastPacked = file.endsWith(".packed") ? file.replace(".packed", ".log") : lastPacked;
                countIf(file.equals("checkpoint"), "checkpoint");
                countIf(file.startsWith("torn-"), "torn end");
            }
            case READ -> {
                countIf(file.endsWith(".log") && !recovering, "cold read");
                countIf(file.endsWith(".packed") && !recovering, "packed read");
                countIf(file.endsWith(".pages") && !recovering, "page read");
            }
            case WRITE -> countIf(file.endsWith(".pages"), "page spill");
            case DELETE -> {
                // Packing ends by deleting the whole segment too.
                countIf(file.endsWith(".log") && !recovering && !file.equals(lastPacked), "segment deleted");
                countIf(file.endsWith(".packed"), "packed segment deleted");
            }
            default -> {}
        }
    }

    /** Looks through the newest segment of a disk that has been recovered. */
    void countContinuedBatches(SimulatedDisk disk) {
        List<String> segments =
                disk.list().stream().filter(name -> name.endsWith(".log")).toList();
        try (DiskFile file = disk.open(segments.get(segments.size() - 1))) {
            ByteBuffer bytes = file.read(0, (int) file.size());
            for (int at = FileFormat.HEADER_BYTES; at + BATCH_HEADER_BYTES <= bytes.limit(); ) {
                countIf(bytes.getShort(at + BATCH_FLAGS_AT) != 0, "continued batch");
                at += BATCH_HEADER_BYTES + bytes.getInt(at + BATCH_LENGTH_AT);
            }
        }
    }
}
