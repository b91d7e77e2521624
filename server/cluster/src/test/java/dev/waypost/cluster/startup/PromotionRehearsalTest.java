package dev.waypost.cluster.startup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import java.util.List;
import org.junit.jupiter.api.Test;

class PromotionRehearsalTest {
    @Test
    void itsClientIsRefusedNothingAndHasEveryPublishConfirmedAcrossTheChangeOfLeader() {
        List<Event> events = new PromotionRehearsal().run().events;

        assertThat(events).noneMatch(Event.Refused.class::isInstance).anyMatch(Event.Got.class::isInstance);
        assertThat(events)
                .filteredOn(Event.Confirmed.class::isInstance)
                .last()
                .extracting(event -> ((Event.Confirmed) event).sequence())
                .isEqualTo(27L);
    }
}
