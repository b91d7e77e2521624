package dev.waypost.http.listing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListQueryTest {
    private record Thing(String name, Integer rate) {}

    private static final JsonShape<Thing> SHAPE = new JsonShape<Thing>()
            .text("name", Thing::name)
            .json("stats", thing -> Json.object().put("rate", thing.rate()).put("other", 0));
    private static final List<Thing> THINGS =
            List.of(new Thing("Ab", 9), new Thing("a.c", null), new Thing("b", 10), new Thing("c", 9));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            columns=name                       | Ab a.c b c
            sort_reverse=true                  | c b a.c Ab
            sort=stats.rate                    | a.c Ab c b
            sort=stats.rate&sort_reverse=true  | b Ab c a.c
            sort=unknown                       | Ab a.c b c
            name=B                             | Ab b
            name=.                             | a.c
            name=^a.$&use_regex=true           | Ab
            page=2&page_size=3                 | c
            page=1&name=z                      | ''
            """)
    void theQueryPicksAndOrders(String query, String names) {
        assertThat(String.join(" ", list(query, THINGS).findValuesAsText("name")))
                .isEqualTo(names);
    }

    @Test
    void aPageHasItsCountsAndOnlyTheChosenColumns() {
        assertThat(list("page=1&page_size=1&name=b&columns=stats.rate, nothing.here,name.x", THINGS))
                .hasToString("""
                        {"page":1,"page_count":2,"page_size":1,"item_count":1,"filtered_count":2,"total_count":4,\
                        "items":[{"stats":{"rate":9}}]}""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            page=2                          | 'page' is beyond the last, which is 1
            page=2147483647&page_size=500   | 'page' is beyond the last, which is 1
            page=0                          | 'page' must be a whole number from 1
            page=1&page_size=501            | 'page_size' must be a whole number from 1 to 500
            name=(&use_regex=true           | 'name' is not a regular expression
            name=(.*a){20}b&use_regex=true  | 'name' is a regular expression that takes too long
            """)
    void aBadParameterIsNamed(String query, String reason) {
        assertThatThrownBy(() -> list(query, List.of(new Thing("a".repeat(200), 1))))
                .hasMessageStartingWith(reason);
    }

    private static JsonNode list(String query, List<Thing> things) {
        ObjectNode parameters = Json.object();
        Stream.of(query.split("&")).map(pair -> pair.split("=", 2)).forEach(pair -> parameters.put(pair[0], pair[1]));
        return ((Reply.JsonTree) ListQuery.answer(JsonInput.of(parameters, ""), SHAPE, things)
                        .body())
                .json();
    }
}
