package dev.waypost.bus.internal.input;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TopicPatternsTest {
    private static List<String> upTo(int words, String... alphabet) {
        var all = new ArrayList<>(List.of(alphabet));
        if (words > 1) {
            upTo(words - 1, alphabet)
                    .forEach(rest -> Stream.of(alphabet).forEach(first -> all.add(first + "." + rest)));
        }
        return all;
    }

    private static Set<String> matches(String pattern, List<String> topics) {
        var regex = Pattern.compile(("." + pattern)
                .replace(".*", "(\\.\\w)")
                .replace(".#", "(\\.\\w)*")
                .replaceAll("\\.([ab])", "[.]$1"));
        return topics.stream()
                .filter(topic -> regex.matcher("." + topic).matches())
                .collect(Collectors.toSet());
    }

    @Test
    void patternsOverlapExactlyWhenSomeTopicMatchesBoth() {
        var topics = upTo(5, "a", "b");
        var patterns = upTo(3, "a", "b", "*", "#").stream()
                .collect(Collectors.toMap(pattern -> pattern, pattern -> matches(pattern, topics)));

        patterns.forEach((first, byFirst) ->
                patterns.forEach((second, bySecond) -> assertThat(TopicPatterns.overlap(first, second))
                        .as("%s and %s", first, second)
                        .isEqualTo(!Collections.disjoint(byFirst, bySecond))));
    }
}
