package dev.waypost.engine.admin;

import static dev.waypost.engine.harness.Samples.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.access.PasswordHash;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.alarm.Alarm;
import dev.waypost.engine.harness.TestBroker;
import dev.waypost.engine.pattern.NamePattern;
import dev.waypost.engine.policy.Policy;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedPatternsTest {
    private final TestBroker broker = TestBroker.started();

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
    void oneThatWasSavedAsPcreIsNotReported() {
        save(NamePattern.of("pattern", "^posix[[:digit:]]+$"));

        broker.restart();

        assertThat(alarms()).isEmpty();
        List<Policy> policies = broker.ask(office -> office.policies().all());
        assertThat(policies).map(policy -> policy.pattern().text()).containsExactly("^posix[[:digit:]]+$");
    }

    @ParameterizedTest
    @ValueSource(strings = {"^(?!amq\\.).*", "^[a-z]+\\.[0-9]{2}$", "^büro\\."})
    void anOrdinaryOneIsNotReported(String text) {
        assertThat(storedByRelease(text).doubt()).isNull();
    }

    private static NamePattern storedByRelease(String text) {
        return NamePattern.read(new Decoder(new Encoder().text(text).toByteArray()));
    }

    private void save(NamePattern pattern) {
        broker.ask(office -> {
            office.accounts().save(new User("shop", PasswordHash.NONE, List.of()));
            office.accounts().grant(new Permission("shop", TestBroker.HOST, pattern, pattern, pattern));
            return office.policies().save(new Policy(TestBroker.HOST, "p", pattern, "all", 0, table("max-length", 1)));
        });
    }

    private List<Alarm> alarms() {
        return broker.ask(office -> office.alarms().all());
    }
}
