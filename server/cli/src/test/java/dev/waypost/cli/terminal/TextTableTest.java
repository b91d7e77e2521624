package dev.waypost.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTableTest {
    @Test
    void alignsNumbersRightAndLeavesOutEmptyColumns() {
        TextTable table = new TextTable("NAME", "ERROR", "READY")
                .row("orders", "", 1_200L)
                .row("注文", "", 7L);
        assertThat(table.render().lines()).containsExactly("NAME    READY", "orders  1,200", "注文        7");
    }

    @Test
    void noTextBreaksARowOrInstructsTheTerminal() {
        TextTable table = new TextTable().row("a\nb\r\u001b[2J\u009b\u202e\u2028\t\u007f$1");
        assertThat(table.render()).isEqualTo("a\\nb\\r\\u001b[2J\\u009b\\u202e\\u2028\\t\\u007f$1\n");
    }

    @Test
    void aBlockKeepsItsLinesButCannotOverwriteThem() {
        assertThat(ControlCharacters.escapeBlock("a\r\n\tb\nc\rd\u001b]0;x\u0007"))
                .isEqualTo("a\r\n\tb\nc\\rd\\u001b]0;x\\u0007");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0 B, 0ms",
        "1023, 1023 B, 1.0s",
        "61500, 60.1 KiB, 1m 1s",
        "7260000, 6.9 MiB, 2h 1m",
        "90000000, 85.8 MiB, 1d 1h"
    })
    void amountsReadAsPeopleWriteThem(long amount, String size, String duration) {
        assertThat(DisplayFormat.size(amount)).isEqualTo(size);
        assertThat(DisplayFormat.duration(amount)).isEqualTo(duration);
    }
}
