package dev.waypost.engine.api.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PermissionTest {
    private static final String CONTROL = "waypost.control";

    @Test
    void theSearchForAWritableExchangeEndsEarlyIfThePatternIsSlow() {
        AtomicInteger searched = new AtomicInteger();
        Stream<String> exchanges = Stream.generate(() -> "a".repeat(200) + "!" + searched.incrementAndGet());

        assertThatThrownBy(
                        () -> writing("^(a+)+\\1$").requireWriteOnAny(exchanges.limit(1000), CONTROL, System::nanoTime))
                .hasMessageContaining("takes too long: grant write access to exchange 'waypost.control'");
        assertThat(searched).hasValueLessThan(100);
    }

    @Test
    void anOrdinaryPatternIsMatchedAgainstEveryExchange() {
        assertThatNoException()
                .isThrownBy(() -> writing("^x199$").requireWriteOnAny(exchanges(), CONTROL, System::nanoTime));
        assertThatNoException()
                .isThrownBy(() -> writing("^amq.default$").requireWriteOnAny(Stream.of(""), CONTROL, System::nanoTime));
        for (String pattern : List.of("^x200$", "")) {
            assertThatThrownBy(() -> writing(pattern).requireWriteOnAny(exchanges(), CONTROL, System::nanoTime))
                    .hasMessageContaining("write access to exchange 'waypost.control' in vhost '/' refused");
        }
    }

    private static Stream<String> exchanges() {
        return IntStream.range(0, 200).mapToObj(i -> "x" + i);
    }

    private static Permission writing(String pattern) {
        return new Permission("ann", "/", NamePattern.NOTHING, NamePattern.of("write", pattern), NamePattern.NOTHING);
    }
}
