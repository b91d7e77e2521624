package dev.waypost.bench.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EffectAuditTest {
    /** Of account 1's events, b and c saw only a, so they may take effect either way round. */
    private static final List<EffectAudit.Commit> COMMITS = List.of(
            new EffectAudit.Commit("a", 0),
            new EffectAudit.Commit("b", 1),
            new EffectAudit.Commit("c", 1),
            new EffectAudit.Commit("d", 3),
            new EffectAudit.Commit("z", 0));

    @ParameterizedTest
    @ValueSource(strings = {"abcdz", "acbdz", "zabcd", "abzcd"})
    void everyEventOnceInItsKeysOrderIsClean(String effects) {
        assertThat(verdict(effects).isClean()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "abcd,   lost: 1 (first z)",
        "abbcdz, took effect twice: 1 (first b)",
        "abxcdz, rolled back but took effect: 1 (first x)",
        "bacdz,  out of order: 1 (first b)",
        "zabdc,  out of order: 1 (first d)"
    })
    void eachKindOfFaultIsFound(String effects, String finding) {
        assertThat(verdict(effects).isClean()).isFalse();
        assertThat(verdict(effects).toString()).contains(finding);
    }

    private static EffectAudit verdict(String effects) {
        return EffectAudit.of(
                COMMITS,
                effects.chars()
                        .mapToObj(token -> new TransferEvent(Character.toString(token), token == 'z' ? 2 : 1))
                        .toList());
    }
}
