package dev.waypost.store.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IncrementalSnapshotterTest {
    private final Map<String, Integer> counters = new TreeMap<>(Map.of("a", 1, "b", 2, "c", 3));
    private final IncrementalSnapshotter<String> snapshotter =
            new IncrementalSnapshotter<>((name, snapshot) -> snapshot.add(new Text(name + counters.get(name))));
    private final Map<String, IncrementalSnapshotter<String>.Member> members = new HashMap<>();

    @BeforeEach
    void addMembers() {
        counters.keySet().forEach(name -> members.put(name, snapshotter.add(name)));
    }

    @Test
    void aRoundSnapshotsNoMoreThanItsSlice() {
        var snapshot = begin();

        assertThat(snapshot.advance(2)).isFalse();
        assertThat(snapshot.advance(2)).isTrue();
        assertThat(factsOf(snapshot)).containsExactly("a1", "b2", "c3");
    }

    @Test
    void aMemberThatChangesMeanwhileIsSavedOnceAndAsItWas() {
        var snapshot = begin();
        snapshot.advance(1);

        List.of("a", "c", "c", "new").forEach(this::increment);
        members.remove("b").remove();
        counters.remove("b");

        assertThat(factsOf(snapshot)).containsExactly("a1", "c3", "b2");
    }

    @Test
    void aSecondSnapshotLeavesTheFirstWhole() {
        var first = begin();
        increment("a");
        var second = begin();
        increment("b");

        assertThat(factsOf(first)).containsExactlyInAnyOrder("a1", "b2", "c3");
        assertThat(factsOf(second)).containsExactlyInAnyOrder("a2", "b2", "c3");
    }

    private Snapshot begin() {
        var snapshot = new Snapshot(blob -> List.of(), appends -> (kind, fact) -> {});
        snapshotter.begin(snapshot);
        return snapshot;
    }

    private void increment(String name) {
        members.computeIfAbsent(name, snapshotter::add).beforeChange();
        counters.merge(name, 1, Integer::sum);
    }

    private static List<String> factsOf(Snapshot snapshot) {
        var facts = new ArrayList<String>();
        for (Decoder in = SnapshotsForTests.complete(snapshot); in.hasMore(); ) {
            facts.add(new Decoder(in.skipNumbers(1).bytes()).text());
        }
        return facts;
    }

    private record Text(String text) implements Snapshot.Item {
        @Override
        public int code() {
            return 1;
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(text);
        }
    }
}
