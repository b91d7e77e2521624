package dev.waypost.engine.api.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamePatternTest {
    @Test
    void aPatternIsFoundAnywhereUnlessItIsAnchored() {
        assertThat(NamePattern.of("read", "orders").matches("eu.orders.paid")).isTrue();
        assertThat(NamePattern.of("read", "^orders").matches("eu.orders.paid")).isFalse();
    }

    @Test
    void aPatternThatWouldBacktrackForYearsDoesNotMatch() {
        assertThat(NamePattern.of("read", "^(.*a){30}$").matches("a".repeat(200) + "b"))
                .isFalse();
    }

    @Test
    void aPatternThatBacktracksWithoutReadingDoesNotMatch() {
        for (String choice : List.of("(|)", "^?", "$?", "(a*|b*)")) {
            assertThat(NamePattern.of("read", choice.repeat(60) + "(?!)").matches(""))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " ~ ", textBlock = """
            ^posix[[:digit:]]+$   ~ posix12 ~ posixd
            ^[[:^alpha:]]$        ~ 1       ~ a
            ^(?!amq\\.).*         ~ orders  ~ amq.gen
            ^[\\w-.]+$            ~ a-b.c   ~ a/b
            ^[\\d-a]+$            ~ 1-a     ~ A
            ^[a&&b]$              ~ &       ~ c
            ^[a[b]]$              ~ b]      ~ b
            ^[]a]$                ~ ]       ~ b
            ^a{$                  ~ a{      ~ a
            a{,2}                 ~ a{,2}   ~ aa
            ^(?P<n_1>a)(?P=n_1)   ~ aa      ~ ab
            (a)\\g{-1}            ~ aa      ~ ab
            a(?i)b|c              ~ C       ~ Ab
            (?#note)a             ~ a       ~ note
            (?x) a b #(|[         ~ ab      ~ a b
            a\\hb                 ~ a b     ~ ahb
            ^\\p{Lu}              ~ A       ~ a
            \\Qa.b\\E             ~ a.b     ~ a-b
            ^(a)?(?(1)b|c)$       ~ ab      ~ ac
            ^..$                  ~ é       ~ éé
            ^\\w+$                ~ a_1     ~ ü
            """)
    void aPatternIsReadAsPcre(String text, String matching, String other) {
        NamePattern pattern = NamePattern.of("read", text);

        assertThat(pattern.matches(matching)).isTrue();
        assertThat(pattern.matches(other)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"(?R", "(?|", "(*UTF8", "\\u", "\\p{Greek}", "[:digit:]"})
    void whatCannotBeReadAsPcreIsRefusedByName(String construct) {
        assertThatThrownBy(() -> NamePattern.of("read", construct + ")"))
                .hasMessageEndingWith(construct + " is not supported");
    }

    @Test
    void aPatternCannotSwellWhenItIsRead() {
        assertThatThrownBy(() -> NamePattern.of("read", "(?i)".repeat(500) + "|".repeat(2000)))
                .hasMessageEndingWith("too complex");
    }

    @Test
    void aMalformedPatternIsRefusedByItsField() {
        assertThatThrownBy(() -> NamePattern.of("write", "("))
                .hasMessageStartingWith("write is not a regular expression");
    }
}
