package dev.waypost.engine.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.harness.SimulatedEngine;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConsoleSessionsTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @Test
    void aSessionOutlastsACrashAndACheckpointButNotItsLifetime() {
        open("id", "ann");
        broker.crash();
        broker.restart();

        assertThat(userOf("id", ConsoleSessions.LIFETIME_MILLIS - 1)).isEqualTo("ann");
        assertThat(userOf("id", ConsoleSessions.LIFETIME_MILLIS)).isEmpty();
    }

    @Test
    void tooManyLoginsEndOnlyThatUsersOldestSession() {
        open("bob's", "bob");
        List<String> anns = IntStream.rangeClosed(0, ConsoleSessions.MAX_PER_USER)
                .mapToObj(i -> "ann's " + i)
                .toList();
        anns.forEach(id -> open(id, "ann"));

        assertThat(userOf("bob's", 0)).isEqualTo("bob");
        assertThat(anns).filteredOn(id -> userOf(id, 0).isEmpty()).containsExactly(anns.get(0));
    }

    private void open(String id, String user) {
        broker.ask(admin -> {
            admin.accounts().sessions().open(id, user, 0);
            return id;
        });
    }

    private String userOf(String id, long nowMillis) {
        return broker.ask(admin -> Objects.toString(admin.accounts().sessions().userOf(id, nowMillis), ""));
    }
}
