package dev.waypost.engine.api.budget;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkMemoryTest {
    private static final int MEBIBYTE = 1 << 20;

    private final WorkMemory memory = new WorkMemory(64 * MEBIBYTE);
    private final List<String> closed = new ArrayList<>();

    @Test
    void atTheLimitTheLargestClientOfTheLargestHostIsClosed() {
        client("alone", "a", 20 * MEBIBYTE);
        client("small", "b", 14 * MEBIBYTE);
        client("large", "b", 16 * MEBIBYTE);
        assertThat(closed).isEmpty();

        client("last", "b", 15 * MEBIBYTE);

        assertThat(closed).containsExactly("large");
        assertThat(memory.usedBytes()).isEqualTo(49 * MEBIBYTE);
    }

    @Test
    void aClosedAccountCountsNothingMore() {
        MemoryAccount account = client("gone", "a", 1000);

        account.close();
        account.add(-1000);
        account.add(100 * MEBIBYTE);
        account.close();

        assertThat(memory.usedBytes()).isZero();
        assertThat(closed).isEmpty();
    }

    @Test
    void aLargeHolderWaitsWhileASmallOneGoesOn() {
        MemoryAccount large = client("large", "a", 30 * MEBIBYTE);
        MemoryAccount small = client("small", "a", 0);

        assertThat(large.mayTake(MEBIBYTE)).isFalse();
        assertThat(large.mayTake(100)).isTrue();
        assertThat(small.mayTake(MEBIBYTE)).isTrue();
    }

    @Test
    void windowsNarrowAsTheTotalFills() {
        MemoryAccount account = client("one", "a", 0);
        assertThat(account.windowBytes(MEBIBYTE)).isEqualTo(MEBIBYTE);

        client("other", "a", 56 * MEBIBYTE);

        assertThat(account.windowBytes(MEBIBYTE)).isEqualTo(16 << 10);
    }

    @Test
    void aStalledClientIsClosedOnlyOnceAnotherWaits() {
        client("stalled", "a", 50 * MEBIBYTE);
        MemoryAccount waiter = client("waiter", "a", 0);
        memory.closeStalled();
        memory.closeStalled();
        assertThat(closed).isEmpty();

        assertThat(waiter.mayTake(10 * MEBIBYTE)).isFalse();
        memory.closeStalled();

        assertThat(closed).containsExactly("stalled");
        assertThat(waiter.mayTake(10 * MEBIBYTE)).isTrue();
    }

    @Test
    void aClientWhoseMemoryMovesIsNotStalled() {
        MemoryAccount busy = client("busy", "a", 50 * MEBIBYTE);
        MemoryAccount waiter = client("waiter", "a", 0);
        memory.closeStalled();

        busy.add(-50 * MEBIBYTE);
        busy.add(50 * MEBIBYTE);
        assertThat(waiter.mayTake(10 * MEBIBYTE)).isFalse();
        memory.closeStalled();

        assertThat(closed).isEmpty();
    }

    @Test
    void aCrowdIsNotClosedForOneLargeRequest() {
        IntStream.range(0, 10_000).forEach(i -> client("idle", "a", 4096));
        MemoryAccount waiter = client("waiter", "b", 0);
        memory.closeStalled();

        assertThat(waiter.mayTake(30 * MEBIBYTE)).isFalse();
        memory.closeStalled();

        assertThat(closed).containsExactly("waiter");
    }

    private MemoryAccount client(String name, String host, long bytes) {
        MemoryAccount account = memory.open(refusal -> {
            assertThat(refusal.replyText()).startsWith("RESOURCE_ERROR - max-work-memory 67108864 is reached");
            closed.add(name);
        });
        account.setHost(host);
        account.add(bytes);
        return account;
    }
}
