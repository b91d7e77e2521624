package dev.waypost.engine.metadata.match;

import static dev.waypost.engine.harness.TestMessages.message;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TagFilterTest {
    private final TestClient client = SimulatedEngine.started().connect();

    @Test
    void replacingAFilterLosesNoMessageThatMatchedWhenItWasPublished() {
        client.declare("q");
        client.bind("amq.topic", "q", "#", table("x-tags", "old"));
        publishBoth("before");
        client.bind("amq.topic", "q", "#", table("x-tags", "new"));
        publishBoth("during");
        client.call(new Request.Unbind(
                new Binding("amq.topic", BindingDestination.queue("q"), "#", table("x-tags", "old"))));
        publishBoth("after");

        assertThat(client.drain("q")).containsExactly("old before", "old during", "new during", "new after");
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeOfExchangeFiltersByAnyOrAllTags(ExchangeType type) {
        for (String match : List.of("any", "all")) {
            client.declare(match);
            client.declareExchange(match, type, table("x-delayed-type", "direct"));
            client.bind(match, match, "1", table("x-tags", List.of("red", "big"), "x-tags-match", match));
            client.publish(message(match, "1", "one", table("x-tags", List.of("red"))));
            client.publish(message(match, "1", "both", table("x-tags", "big, round,red")));
            client.publish(message(match, "1", "other", table("x-tags", "blue")));
            client.publish(message(match, "1", "none", table()));
        }

        assertThat(client.drain("any")).containsExactly("one", "both");
        assertThat(client.drain("all")).containsExactly("both");
    }

    @Test
    void aMessageThatEveryFilterStopsIsUnroutable() {
        client.declare("q");
        client.bind("amq.fanout", "q", "", table("x-tags", "red"));

        client.call(new Request.Publish(message("amq.fanout", "", "m", table("x-tags", "blue")), true));

        assertThat(client.take(Event.Returned.class)).hasSize(1);
    }

    private void publishBoth(String when) {
        for (String tag : List.of("old", "new")) {
            client.publish(message("amq.topic", "key", tag + " " + when, table("x-tags", tag)));
        }
    }
}
