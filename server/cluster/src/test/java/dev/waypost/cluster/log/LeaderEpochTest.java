package dev.waypost.cluster.log;

import static dev.waypost.cluster.log.Proposal.Kind.LAST_PIECE;
import static dev.waypost.cluster.log.Proposal.Kind.PIECE;
import static dev.waypost.cluster.log.TextBatches.batch;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class LeaderEpochTest {
    private static final long NUMBER = 5;
    /** A sixteenth of it is less than any batch takes, so every replicated batch counts as large. */
    private static final int PIECE_BYTES = 700;

    private final List<Proposal> proposals = new ArrayList<>();
    private final List<String> released = new ArrayList<>();
    private LeaderEpoch epoch = new LeaderEpoch(NUMBER, PIECE_BYTES, Runnable::run, proposals::add);

    @Test
    void outputsLeaveInOrderAndOnlyAsTheirBatchesCommit() {
        seal("a", "b");
        assertThat(released).isEmpty();

        epoch.committed();
        assertThat(released).containsExactly("a");

        epoch.committed();
        assertThat(released).containsExactly("a", "b");
        assertThat(epoch.isIdle()).isTrue();
    }

    @Test
    void whatIsSealedWhileTwoReplicatedBatchesAreInFlightSharesTheNext() {
        seal("a", "b", "c", "d");
        assertThat(replicatedBatches()).containsExactly(List.of("a"), List.of("b"));

        epoch.committed();
        assertThat(replicatedBatches()).containsExactly(List.of("a"), List.of("b"), List.of("c", "d"));
    }

    @Test
    void aSmallReplicatedBatchWaitsForTheOneInFlightUntilItHasGrownLarge() {
        epoch = new LeaderEpoch(NUMBER, 16_000, Runnable::run, proposals::add);
        String large = "x".repeat(1000);

        seal("a", "b");
        assertThat(replicatedBatches()).containsExactly(List.of("a"));
        epoch.committed();
        seal("c");
        assertThat(replicatedBatches()).containsExactly(List.of("a"), List.of("b"));
        seal(large);

        assertThat(replicatedBatches()).containsExactly(List.of("a"), List.of("b"), List.of("c", large));
    }

    @Test
    void aUnitWaitsForItsLastBatchAndStaysInOneReplicatedBatch() {
        String large = "x".repeat(2 * PIECE_BYTES);
        epoch.add(List.of(batch(0, large, true, () -> {})));
        assertThat(proposals).isEmpty();

        seal("end");
        assertThat(proposals).map(Proposal::kind).containsExactly(PIECE, PIECE, LAST_PIECE);
        assertThat(proposals).allMatch(proposal -> proposal.piece().remaining() <= PIECE_BYTES);
        assertThat(replicatedBatches()).containsExactly(List.of(large, "end"));
    }

    @Test
    void outputsWithoutFactsWaitForACommitToo() {
        seal("");
        assertThat(replicatedBatches()).containsExactly(List.of());
        assertThat(released).isEmpty();

        epoch.committed();
        assertThat(released).containsExactly("");
    }

    @Test
    void afterItsEndOnlyWhatWasInFlightIsReleased() {
        seal("a", "b", "c");
        epoch.end();
        seal("d");
        epoch.committed();
        epoch.committed();

        assertThat(replicatedBatches()).containsExactly(List.of("a"), List.of("b"));
        assertThat(released).containsExactly("a", "b");
        assertThat(epoch.isIdle()).isTrue();
    }

    private void seal(String... texts) {
        for (String text : texts) {
            epoch.add(List.of(batch(0, text, false, () -> released.add(text))));
        }
    }

    /** As a follower would read them. */
    private List<List<String>> replicatedBatches() {
        BatchAssembler assembler = new BatchAssembler(new BatchAssembler.ResumePoint(NUMBER, 0, 0));
        return proposals.stream()
                .map(proposal -> assembler.add(0, Proposal.read(ByteBuffer.wrap(proposal.toBytes()))))
                .filter(Objects::nonNull)
                .map(TextBatches::textsOf)
                .toList();
    }
}
