package dev.waypost.store.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waypost.store.index.IndexEntry;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CodecTest {
    @Property(seed = "1", tries = 500)
    void valuesComeBackAsTheyWereWritten(
            @ForAll List<Long> numbers, @ForAll String text, @ForAll byte[] bytes, @ForAll boolean flag) {
        Encoder out = new Encoder()
                .list(numbers, (number, list) -> list.number(number))
                .nested(new Encoder().text(text).bytes(bytes))
                .flag(flag);

        Decoder in = new Decoder(out.toByteArray());

        assertThat(in.list(Decoder::number)).isEqualTo(numbers);
        Decoder nested = in.nested();
        assertThat(nested.text()).isEqualTo(text);
        assertThat(nested.bytes()).isEqualTo(bytes);
        assertThat(nested.hasMore()).isFalse();
        assertThat(in.flag()).isEqualTo(flag);
        assertThat(in.hasMore()).isFalse();
    }

    @Property(seed = "1", tries = 500)
    void anEntryComesBackAsItWasWritten(
            @ForAll long address, @ForAll int size, @ForAll int body, @ForAll boolean split, @ForAll long expiry) {
        IndexEntry entry = new IndexEntry(address, size, body, split, false, 0, expiry, IndexEntry.NO_KEY);
        Encoder out = new Encoder();

        entry.writeTo(out);

        assertThat(IndexEntry.read(new Decoder(out.toByteArray()))).isEqualTo(entry);
    }

    @Test
    void theSizeOfANumberIsKnownBeforeItIsWritten() {
        for (int bit = 0; bit < Long.SIZE; bit++) {
            for (long value : new long[] {(1L << bit) - 1, 1L << bit}) {
                assertThat(Encoder.sizeOfNumber(value))
                        .isEqualTo(new Encoder().number(value).size());
            }
        }
    }

    @Test
    void aNumberTakesSevenBitsAByteLowBitsFirst() {
        assertThat(new Encoder().number(127).number(300).toByteArray()).containsExactly(0x7F, 0xAC, 0x02);
    }

    @Test
    void aNestedDecoderCannotReadBeyondItsOwnBytes() {
        Decoder nested =
                new Decoder(new Encoder().nested(new Encoder()).number(5).toByteArray()).nested();

        assertThatThrownBy(nested::number).isInstanceOf(IndexOutOfBoundsException.class);
    }
}
