package dev.waypost.engine.feature.damage;

import static dev.waypost.engine.harness.TestMessages.messageWithId;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.Alarm;
import dev.waypost.engine.api.view.AlarmKind;
import dev.waypost.store.checkpoint.Retention;
import dev.waypost.store.disk.FileFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DamagedIndexHandlerTest extends DamageFixture {
    private static final List<String> BODIES =
            IntStream.range(0, 100).mapToObj(i -> "message " + i).toList();
    private static final int ENTRY_BYTES = 44;

    @Test
    void aPageIsRebuiltFromTheJournal() {
        BODIES.forEach(body -> client.publish("orders", body));
        restartAfter(this::blankTheEleventhEntry);

        assertThat(consumeAll("orders")).isEqualTo(BODIES);
        assertThat(alarms(AlarmKind.DAMAGED_FILE)).hasSize(1);
    }

    @Test
    void withoutHistoryADamagedPageStopsItsQueueAndNoOther() {
        start(new Retention(0, 0));
        client.declare("other");
        BODIES.forEach(body -> client.publish("orders", body));
        client.publish("other", "unharmed");
        passSeconds(60);
        restartAfter(this::blankTheEleventhEntry);

        assertThat(consumeAll("orders")).isEqualTo(BODIES.subList(0, 10));
        assertThat(alarms(AlarmKind.DAMAGED_INDEX)).map(Alarm::queue).containsExactly("orders");
        assertThat(client.drain("other")).containsExactly("unharmed");

        client.call(new Request.PurgeQueue("orders"));
        client.publish("orders", "afresh");
        assertThat(client.received()).containsExactly("afresh");
        assertThat(alarms(AlarmKind.DAMAGED_INDEX)).isEmpty();
    }

    @Test
    void anIdWhoseEntryIsRebuiltIsRememberedAgain() {
        client.declare("deduplicated", table("x-dedup-window", 1_000_000));
        client.call(new Request.Consume("deduplicated", "tag", true, false, FieldTable.EMPTY), Event.ConsumerTag.class);
        BODIES.forEach(id -> client.publish(messageWithId(id, "deduplicated", "first", table())));
        restartAfter(this::blankTheEleventhEntry);
        passSeconds(1);

        BODIES.forEach(id -> client.publish(messageWithId(id, "deduplicated", "second", table())));

        assertThat(alarms(AlarmKind.DAMAGED_FILE)).hasSize(1);
        assertThat(client.drain("deduplicated")).isEmpty();
    }

    private void blankTheEleventhEntry() {
        overwrite("index-000000.pages", FileFormat.HEADER_BYTES + 10 * ENTRY_BYTES, new byte[ENTRY_BYTES]);
    }
}
