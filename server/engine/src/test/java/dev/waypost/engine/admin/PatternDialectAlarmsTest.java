package dev.waypost.engine.admin;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PatternDialectAlarmsTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @ParameterizedTest
    @CsvSource({
        "^[a-z&&[^x]]+$, may match other names",
        "^posix[[:digit:]]+$, may match other names",
        "^[äöü], may match other names",
        "^\\u0041, matches nothing"
    })
    void aStoredPatternThatPcreReadsOtherwiseIsReportedAtEachStart(String text, String report) {
        save(storedByRelease(text));

        for (int start = 0; start < 2; start++) {
            broker.restart();
            assertThat(alarms()).singleElement().satisfies(alarm -> {
                assertThat(alarm.text()).contains("user 'shop'", report, text);
                assertThat(alarm.count()).isEqualTo(2);
            });
        }
    }

    @Test
    void aPatternThatWasSavedAsPcreIsNotReported() {
        save(NamePattern.of("pattern", "^posix[[:digit:]]+$"));

        broker.restart();

        assertThat(alarms()).isEmpty();
        List<Policy> policies = broker.ask(admin -> admin.policies().all());
        assertThat(policies).map(policy -> policy.pattern().text()).containsExactly("^posix[[:digit:]]+$");
    }

    @ParameterizedTest
    @ValueSource(strings = {"^(?!amq\\.).*", "^[a-z]+\\.[0-9]{2}$", "^büro\\."})
    void anOrdinaryPatternIsNotReported(String text) {
        assertThat(storedByRelease(text).dialectWarning()).isNull();
    }

    private static NamePattern storedByRelease(String text) {
        return NamePattern.read(new Decoder(new Encoder().text(text).toByteArray()));
    }

    private void save(NamePattern pattern) {
        broker.ask(admin -> {
            admin.accounts().save(new User("shop", PasswordHash.NONE, List.of()));
            admin.accounts().grant(new Permission("shop", SimulatedEngine.HOST, pattern, pattern, pattern));
            return admin.policies()
                    .save(new Policy(SimulatedEngine.HOST, "p", pattern, "all", 0, table("max-length", 1)));
        });
    }

    private List<Alarm> alarms() {
        return broker.ask(admin -> admin.alarms().all());
    }
}
