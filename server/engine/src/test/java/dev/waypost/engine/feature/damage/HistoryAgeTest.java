package dev.waypost.engine.feature.damage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Request;
import dev.waypost.store.checkpoint.Retention;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryAgeTest extends DamageFixture {
    @ParameterizedTest
    @CsvSource({"5, 60", "1200, 120"})
    void anAckedBodyLeavesTheDiskOfAnIdleBrokerInTimeBesideLiveOnes(int ageSeconds, int graceSeconds) {
        start(new Retention(Long.MAX_VALUE, ageSeconds * 1000L));
        client.publish("orders", "first secret");
        client.publish("orders", "later a secret too");
        client.publish("orders", "x".repeat(500));
        client.settle(client.get("orders").deliveryTag(), Request.AckType.ACK);
        passSeconds(ageSeconds - 1);
        assertThat(fileWith("first secret")).isPresent();

        passSeconds(1 + graceSeconds);
        assertThat(fileWith("first secret")).isEmpty();

        client.settle(client.get("orders").deliveryTag(), Request.AckType.ACK);
        passSeconds(graceSeconds);
        assertThat(fileWith("secret")).isEmpty();
        assertThat(client.drain("orders")).containsExactly("x".repeat(500));
    }
}
