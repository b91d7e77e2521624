package dev.waypost.cluster.raft;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One file of Ratis's log. Ratis takes an entry that a crash left half written for damage, and refuses to start. Such
 * an entry was never acknowledged, and can be cut off. Ratis fills the file with zeros before it writes, so a sector
 * that is still blank tells a torn entry from damage.
 */
record RaftLogFile(LogSegmentPath segment) {

    private static final Logger LOG = LoggerFactory.getLogger(RaftLogFile.class);
    private static final int SECTOR_BYTES = 512;
    private static final String OPEN_PREFIX = "log_inprogress_";

    /** Returns where a torn end begins, if it has one. */
    OptionalLong read(Consumer<LogEntryProto> action) throws IOException {
        AtomicInteger intactBytes = new AtomicInteger(SegmentedRaftLogFormat.getHeaderLength());
        try {
            LogSegment.readSegmentFile(
                    segment.getPath().toFile(),
                    segment.getStartEnd(),
                    RatisSettings.MAX_REQUEST,
                    RaftServerConfigKeys.Log.CorruptionPolicy.EXCEPTION,
                    null,
                    entry -> {
                        intactBytes.addAndGet(storedBytes(entry.getSerializedSize()));
                        action.accept(entry);
                    });
            return OptionalLong.empty();
        } catch (IOException unreadable) {
            if (isOpen() && isTornAt(intactBytes.get())) {
                return OptionalLong.of(intactBytes.get());
            }
            throw new IOException(
                    "%s is damaged at offset %s. Empty the data folder, and the node will copy the leader's"
                            .formatted(segment.getPath(), intactBytes),
                    unreadable);
        }
    }

    boolean isOpen() {
        return segment.getPath().getFileName().toString().startsWith(OPEN_PREFIX);
    }

    /** Cuts a torn end off, and syncs the rest, which a killed process may have left in the page cache. */
    void repair() throws IOException {
        OptionalLong tornAt = read(entry -> {});
        try (FileChannel file = FileChannel.open(segment.getPath(), StandardOpenOption.WRITE)) {
            if (tornAt.isPresent()) {
                LOG.warn("cutting an unfinished write off {} at offset {}", segment.getPath(), tornAt.getAsLong());
                file.truncate(tornAt.getAsLong());
            }
            file.force(true);
        }
    }

    private boolean isTornAt(int start) throws IOException {
        byte[] file = Files.readAllBytes(segment.getPath());
        long size = Integer.toUnsignedLong(
                CodedInputStream.newInstance(file, start, file.length - start).readUInt32());
        long end = Math.min(file.length, start + (long) storedBytes((int) Math.min(size, file.length)));
        for (int from = start; from < end; from += SECTOR_BYTES - from % SECTOR_BYTES) {
            int length = Math.min(SECTOR_BYTES - from % SECTOR_BYTES, file.length - from);
            if (SegmentedRaftLogFormat.isTerminator(file, from, length)) {
                return true;
            }
        }
        return false;
    }

    /** Its length goes before an entry, and a checksum after it. */
    private static int storedBytes(int entryBytes) {
        return CodedOutputStream.computeUInt32SizeNoTag(entryBytes) + entryBytes + Integer.BYTES;
    }
}
