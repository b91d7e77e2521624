package dev.waypost.cluster.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.cluster.fixture.TextBatches;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LeaderEpochTest implements LeaderEpoch.Proposer {
    /** Room for three batches of a short text. */
    private static final int MAX_ENTRY_BYTES = 170;

    private final TextBatches batches = new TextBatches(0);
    private final LeaderEpoch epoch = new LeaderEpoch(2, MAX_ENTRY_BYTES, this);
    private final List<String> entries = new ArrayList<>();
    private final List<Runnable> confirmations = new ArrayList<>();

    @Override
    public void propose(ByteBuffer data) {
        entries.add(new ReplicatedEntry(2, 0, data, null)
                .batches().stream().map(TextBatches::textOf).collect(Collectors.joining(" ")));
    }

    @Override
    public void confirmLeadership(Runnable whenConfirmed) {
        confirmations.add(whenConfirmed);
    }

    @Test
    void outputsLeaveInOrderAsTheirEntriesCommit() {
        epoch.add(batches.next("a", "b"));
        epoch.add(batches.next("c"));
        assertThat(batches.released).isEmpty();

        epoch.onCommitted();
        assertThat(batches.released).containsExactly("a", "b");
        epoch.onCommitted();
        assertThat(batches.released).containsExactly("a", "b", "c");
        assertThat(entries).containsExactly("a b", "c");
    }

    @Test
    void fullEntriesDoNotWaitForEachOtherUntilFourAreInFlight() {
        for (int i = 0; i < 6; i++) {
            epoch.add(batches.next("a" + i, "b", "c"));
        }
        assertThat(entries).hasSize(4);

        epoch.onCommitted();
        assertThat(entries).hasSize(5);
    }

    @Test
    void aUnitThatFitsAnEntryIsNeverSplit() {
        epoch.add(batches.next("a", "b", "c+"));
        epoch.add(batches.next("d"));
        epoch.onCommitted();

        assertThat(entries).containsExactly("a b", "c+ d");
    }

    @Test
    void aLargerUnitLeavesInPartsBeforeItIsComplete() {
        epoch.add(batches.next("a", "b+", "c+", "d+", "e+", "f+", "g+", "h+"));
        assertThat(entries).containsExactly("a", "b+ c+ d+", "e+ f+ g+");

        epoch.add(batches.next("i", "j"));
        assertThat(entries).endsWith("h+ i j");
    }

    @Test
    void anOutputWithoutFactsTakesNoEntryButWaitsForAMajority() {
        epoch.add(batches.withoutFacts("reply"));
        assertThat(batches.released).isEmpty();

        confirmations.get(0).run();
        assertThat(batches.released).containsExactly("reply");
        assertThat(entries).isEmpty();
    }

    @Test
    void anEarlierEntryDoesNotReleaseAnOutputWithoutFactsAndALaterOneDoes() {
        epoch.add(batches.next("a"));
        epoch.add(batches.withoutFacts("reply"));
        epoch.onCommitted();
        assertThat(batches.released).containsExactly("a");

        epoch.add(batches.next("b"));
        epoch.onCommitted();
        confirmations.forEach(Runnable::run);
        assertThat(batches.released).containsExactly("a", "reply", "b");
    }

    @Test
    void anEndedEpochProposesNoMoreAndIsDrainedByItsLastCommit() {
        epoch.add(batches.next("a"));
        CompletableFuture<Void> drained = epoch.end();
        epoch.add(batches.next("b"));
        assertThat(drained).isNotDone();

        epoch.onCommitted();
        assertThat(drained).isDone();
        assertThat(entries).containsExactly("a");
        assertThat(batches.released).containsExactly("a");
    }
}
