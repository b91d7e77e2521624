package dev.waypost.http.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SharedScanTest {
    private final List<CompletableFuture<String>> scans = new ArrayList<>();
    private final SharedScan<String> shared = new SharedScan<>(() -> {
        scans.add(new CompletableFuture<>());
        return scans.get(scans.size() - 1);
    });

    @Test
    void thoseWhoAskDuringAScanShareTheNextOne() {
        CompletableFuture<String> first = shared.next();
        List<CompletableFuture<String>> meanwhile = List.of(shared.next(), shared.next());
        assertThat(scans).hasSize(1);

        scans.get(0).completeExceptionally(new IllegalStateException());
        CompletableFuture<String> late = shared.next();
        scans.get(1).complete("second");
        scans.get(2).complete("third");

        assertThat(first).isCompletedExceptionally();
        assertThat(meanwhile).map(CompletableFuture::join).containsExactly("second", "second");
        assertThat(late).isCompletedWithValue("third");
        assertThat(shared.next()).isNotDone();
        assertThat(scans).hasSize(4);
    }
}
