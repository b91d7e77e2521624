package dev.waypost.history.search;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorPatternTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            no order 1234                                    | no order *
            order ORD-77 of ann@example.com: 12.50 $ short   | order * of *: * $ short
            id=3f2b8c1e-9d4a-4c7b-8e21-0a5d6f7c9b13 is taken | id=* is taken
            trace deadbeef at 2026-03-01T12:00:05.120Z       | trace * at *
            lines [1, 2, 3] are missing                      | lines [*] are missing
            HTTP 404: no /orders/17                          | HTTP 404: no /orders/*
            com.shop.S3Exception: no key 5                   | com.shop.S3Exception: no key *
            no stock                                         | no stock
            """)
    void numbersAndIdsBecomeStarsAndTheRestStays(String error, String pattern) {
        assertThat(ErrorPattern.of(error)).isEqualTo(pattern);
    }
}
