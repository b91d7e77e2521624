package dev.waypost.cluster.log;

import static dev.waypost.cluster.log.Batches.batch;
import static dev.waypost.cluster.log.Proposal.Kind.LAST_PIECE;
import static dev.waypost.cluster.log.Proposal.Kind.PIECE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class EpochTest {
    private static final long NUMBER = 5;
    /** A sixteenth of it is less than any batch takes, so every replicated batch counts as large. */
    private static final int PIECE_BYTES = 700;

    private final List<Proposal> proposals = new ArrayList<>();
    private final List<String> released = new ArrayList<>();
    private Epoch epoch = new Epoch(NUMBER, PIECE_BYTES, Runnable::run, proposals::add);

    @Test
    void outputsLeaveInOrderAndOnlyAsTheirParcelsCommit() {
        seal("a", "b");
        assertThat(released).isEmpty();

        epoch.committed();
        assertThat(released).containsExactly("a");

        epoch.committed();
        assertThat(released).containsExactly("a", "b");
        assertThat(epoch.isIdle()).isTrue();
    }

    @Test
    void whatIsSealedWhileTwoParcelsAreUnderWaySharesTheNext() {
        seal("a", "b", "c", "d");
        assertThat(parcels()).containsExactly(List.of("a"), List.of("b"));

        epoch.committed();
        assertThat(parcels()).containsExactly(List.of("a"), List.of("b"), List.of("c", "d"));
    }

    @Test
    void aSmallParcelWaitsForTheOneUnderWayUntilItHasGrownLarge() {
        epoch = new Epoch(NUMBER, 16_000, Runnable::run, proposals::add);
        String large = "x".repeat(1000);

        seal("a", "b");
        assertThat(parcels()).containsExactly(List.of("a"));
        epoch.committed();
        seal("c");
        assertThat(parcels()).containsExactly(List.of("a"), List.of("b"));
        seal(large);

        assertThat(parcels()).containsExactly(List.of("a"), List.of("b"), List.of("c", large));
    }

    @Test
    void aUnitWaitsForItsLastBatchAndStaysInOneParcel() {
        String large = "x".repeat(2 * PIECE_BYTES);
        epoch.add(List.of(batch(0, large, true, () -> {})));
        assertThat(proposals).isEmpty();

        seal("end");
        assertThat(proposals).map(Proposal::kind).containsExactly(PIECE, PIECE, LAST_PIECE);
        assertThat(proposals).allMatch(proposal -> proposal.piece().remaining() <= PIECE_BYTES);
        assertThat(parcels()).containsExactly(List.of(large, "end"));
    }

    @Test
    void outputsWithoutFactsWaitForACommitToo() {
        seal("");
        assertThat(parcels()).containsExactly(List.of());
        assertThat(released).isEmpty();

        epoch.committed();
        assertThat(released).containsExactly("");
    }

    @Test
    void afterItsEndOnlyWhatWasUnderWayIsReleased() {
        seal("a", "b", "c");
        epoch.end();
        seal("d");
        epoch.committed();
        epoch.committed();

        assertThat(parcels()).containsExactly(List.of("a"), List.of("b"));
        assertThat(released).containsExactly("a", "b");
        assertThat(epoch.isIdle()).isTrue();
    }

    private void seal(String... texts) {
        for (String text : texts) {
            epoch.add(List.of(batch(0, text, false, () -> released.add(text))));
        }
    }

    /** As a follower would read them. */
    private List<List<String>> parcels() {
        Chain chain = new Chain(new Chain.Point(NUMBER, 0, 0));
        return proposals.stream()
                .map(proposal -> chain.add(0, Proposal.read(ByteBuffer.wrap(proposal.toBytes()))))
                .filter(Objects::nonNull)
                .map(Batches::textsOf)
                .toList();
    }
}
