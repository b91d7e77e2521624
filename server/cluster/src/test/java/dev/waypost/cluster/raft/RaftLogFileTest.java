package dev.waypost.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RaftLogFileTest {

    private static final int PAYLOAD_BYTES = 3000;

    @TempDir
    Path folder;

    @Test
    void anEntryOfWhichAnySectorsMissedTheDiskIsCutOff() throws IOException {
        int twoEntries = (int) Files.size(write("log_inprogress_0", 2));
        Path path = write("log_inprogress_0", 3);
        byte[] whole = Arrays.copyOf(Files.readAllBytes(path), 16 << 10);

        for (int from = twoEntries; from < twoEntries + PAYLOAD_BYTES; from += 512 - from % 512) {
            for (int to : new int[] {from + 512 - from % 512, whole.length}) {
                byte[] torn = whole.clone();
                Arrays.fill(torn, from, to, (byte) 0);
                Files.write(path, torn);

                open(path).repair();

                List<Long> indexes = new ArrayList<>();
                assertThat(open(path).read(entry -> indexes.add(entry.getIndex())))
                        .isEmpty();
                assertThat(indexes).containsExactly(0L, 1L);
            }
        }
    }

    @Test
    void aFlippedBitIsDamageAndNothingIsCutOff() throws IOException {
        Path path = write("log_inprogress_0", 3);
        byte[] damaged = Files.readAllBytes(path);
        damaged[damaged.length - 100] ^= 1;
        Files.write(path, damaged);

        assertThatThrownBy(open(path)::repair).hasMessageContaining("log_inprogress_0 is damaged at offset");
        assertThat(path).hasBinaryContent(damaged);
    }

    @Test
    void aBlankSectorInAFinishedFileIsDamage() throws IOException {
        Path path = write("log_0-2", 3);
        byte[] damaged = Files.readAllBytes(path);
        Arrays.fill(damaged, 512, 1024, (byte) 0);
        Files.write(path, damaged);

        assertThatThrownBy(() -> open(path).read(entry -> {})).hasMessageContaining("is damaged at offset 8");
    }

    private Path write(String name, int entries) throws IOException {
        Path path = folder.resolve(name);
        try (var out = new SegmentedRaftLogOutputStream(
                path.toFile(), false, 1 << 20, 16 << 10, ByteBuffer.allocateDirect(16 << 10))) {
            for (int index = 0; index < entries; index++) {
                out.write(LogEntryProto.newBuilder()
                        .setTerm(1)
                        .setIndex(index)
                        .setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder()
                                .setLogData(ByteString.copyFromUtf8("x".repeat(PAYLOAD_BYTES))))
                        .build());
            }
        }
        return path;
    }

    private static RaftLogFile open(Path path) {
        return new RaftLogFile(LogSegmentPath.matchLogSegment(path));
    }
}
