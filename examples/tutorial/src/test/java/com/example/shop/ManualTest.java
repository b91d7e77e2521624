package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualTest {
    @Test
    void theTutorialShowsTheseVeryFiles() throws IOException {
        var listings = Pattern.compile("`(src/\\S+)`:\\s+```\\w+\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../../docs/start/spring-tutorial.md")))
                .results();

        assertThat(listings)
                .hasSize(8)
                .allSatisfy(it -> assertThat(Path.of(it.group(1))).hasContent(it.group(2)));
    }
}
