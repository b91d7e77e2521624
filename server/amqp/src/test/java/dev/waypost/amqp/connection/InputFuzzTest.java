package dev.waypost.amqp.connection;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.waypost.amqp.wire.AmqpMethod;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.refusal.Refusal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever a client sends is served or refused: nothing else is thrown, the answers are well formed, and the broker can
 * restart. With {@code JAZZER_FUZZ=1} one test fuzzes; otherwise each runs its seeds and the inputs that fuzzing has
 * found.
 */
class InputFuzzTest {
    private static final FieldTable NONE = FieldTable.EMPTY;
    private static final FieldTable TO_DEAD = table("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead");

    /** Each place where a client can send a field table, with a valid table for that place. */
    @SuppressWarnings("ImmutableEnumChecker") // A table is immutable.
    private enum Role {
        QUEUE(table(
                "x-message-ttl",
                90_000,
                "x-max-length",
                1,
                "x-max-length-bytes",
                99,
                "x-max-priority",
                2,
                "x-expires",
                900_000,
                "x-overflow",
                "drop-head",
                "x-dead-letter-exchange",
                "x")),
        RETRYING_QUEUE(table(
                "x-delayed-retry-min",
                5,
                "x-delayed-retry-max",
                50,
                "x-delayed-retry-multiplier",
                FieldValue.of(1.5),
                "x-delivery-limit",
                1,
                "x-order-on-dead",
                "block",
                "x-consumer-timeout",
                70_000)),
        THROTTLED_QUEUE(table(
                "x-rate-limit",
                1,
                "x-rate-period",
                500,
                "x-rate-algorithm",
                "sliding-window",
                "x-dedup-window",
                10,
                "x-single-active-consumer",
                true)),
        EXCHANGE(table("x-delayed-type", "x-consistent-hash", "hash-header", "n", "alternate-exchange", "amq.fanout")),
        BINDING(table("x-match", "any", "n", 1, "x-tags", List.of("a", "b"), "x-tags-match", "any")),
        CONSUMER(table("x-priority", 3, "x-receipts", true, "x-consumer-timeout", 1000)),
        HEADERS(table(
                "n",
                1,
                "x-tags",
                "a,b",
                "x-order-key",
                "k",
                "x-deliver-in",
                5,
                "x-delay",
                "7",
                "x-deliver-at",
                FieldValue.timestamp(5),
                "CC",
                List.of("1"),
                "BCC",
                List.of("q"),
                "x-deduplication-header",
                7)),
        DEAD_HEADERS(table(
                "n",
                1,
                "x-tags",
                "a",
                "x-delivery-count",
                3,
                "x-first-death-queue",
                "q",
                "x-death",
                List.of(FieldValue.of(table(
                        "queue",
                        "q",
                        "reason",
                        "rejected",
                        "count",
                        1,
                        "time",
                        FieldValue.timestamp(1),
                        "routing-keys",
                        List.of("1")))))),
        PREPARED_HEADERS(
                table("n", 1, "x-tags", "a", "x-prepare", "t", "x-prepare-check", "dead", "x-prepare-timeout", 1000)),
        CONTROL_HEADERS(table(
                "x-prepare",
                "t",
                "x-message-id",
                "id",
                "x-receipt",
                "r",
                "x-deliver-in",
                5,
                "x-error",
                "e",
                "x-counts",
                true));

        private final FieldTable usual;

        Role(FieldTable usual) {
            this.usual = usual;
        }

        byte[] seed() {
            return ByteBuffer.allocate(1 + usual.bytes().length)
                    .put((byte) List.of(values()).indexOf(this))
                    .put(usual.bytes())
                    .array();
        }

        byte[] conversation() {
            return conversation(usual);
        }

        byte[] conversation(FieldTable table) {
            FieldTable headers = switch (this) {
                case HEADERS, DEAD_HEADERS, PREPARED_HEADERS -> table;
                default -> table("n", 1, "x-tags", "a", "x-order-key", "k");
            };
            FieldTable arguments = switch (this) {
                case QUEUE, RETRYING_QUEUE, THROTTLED_QUEUE -> table;
                default -> TO_DEAD;
            };
            FieldTable control = this == CONTROL_HEADERS ? table : table("x-prepare", "t", "x-message-id", "other");
            return new ClientFrameScript()
                    .exchange("x", "x-delayed-message", this == EXCHANGE ? table : table("x-delayed-type", "headers"))
                    .queue("dead", NONE)
                    .queue("q", arguments)
                    .bind("q", "x", "1", this == BINDING ? table : NONE)
                    .publish("x", "1", headers)
                    .publish("x", "1", headers)
                    .publish("waypost.control", "commit", control)
                    .publish("waypost.control", "cancel", control)
                    .pause()
                    .consume("q", this == CONSUMER ? table : NONE)
                    .nack(true)
                    .pause()
                    .nack(false)
                    .consume("dead", NONE)
                    .publish("waypost.control", this == CONTROL_HEADERS ? "retry" : "cancel", control)
                    .frames();
        }
    }

    static Stream<byte[]> conversations() {
        ClientFrameScript script = new ClientFrameScript()
                .exchange("x", "topic", NONE)
                .queue("q", NONE)
                .bind("q", "x", "a.#.*", NONE);
        script.method(AmqpMethod.EXCHANGE_BIND, "amq.fanout")
                .text("x")
                .text("#")
                .octet(0)
                .longBytes(new byte[0])
                .end();
        script.method(AmqpMethod.BASIC_QOS).count(0).shortNumber(1).octet(0).end();
        script.method(AmqpMethod.TX_SELECT).end();
        script.publish("x", "a.b", NONE)
                .publish("", "q", NONE)
                .method(AmqpMethod.TX_COMMIT)
                .end();
        script.method(AmqpMethod.BASIC_GET, "q").octet(0).end();
        script.consume("q", NONE)
                .method(AmqpMethod.BASIC_ACK)
                .longNumber(1)
                .octet(0)
                .end();
        script.method(AmqpMethod.BASIC_REJECT).longNumber(2).octet(1).end();
        script.method(AmqpMethod.TX_ROLLBACK).end();
        script.method(AmqpMethod.BASIC_RECOVER).octet(1).end();
        script.method(AmqpMethod.BASIC_CANCEL).text("q").octet(0).end();
        script.method(AmqpMethod.QUEUE_PURGE, "q").octet(0).end();
        script.method(AmqpMethod.QUEUE_UNBIND, "q")
                .text("x")
                .text("a.#.*")
                .longBytes(new byte[0])
                .end();
        script.method(AmqpMethod.QUEUE_DELETE, "q").octet(0).end();
        script.method(AmqpMethod.EXCHANGE_DELETE, "x").octet(0).end();
        script.method(AmqpMethod.CHANNEL_CLOSE)
                .shortNumber(200)
                .text("")
                .count(0)
                .end();
        return Stream.concat(
                Stream.of(script.frames()), Stream.of(Role.values()).map(Role::conversation));
    }

    static Stream<byte[]> tables() {
        return Stream.of(Role.values()).map(Role::seed);
    }

    @Test
    void theSeedsAreServed() {
        conversations()
                .map(SocketlessConnection::replay)
                .forEach(events -> assertThat(events)
                        .hasAtLeastOneElementOfType(Event.Delivered.class)
                        .doesNotHaveAnyElementsOfTypes(Event.Refused.class));
    }

    @MethodSource("conversations")
    @FuzzTest
    void frames(byte[] frames) {
        SocketlessConnection.replay(frames);
    }

    /** The first byte picks where the table is used. */
    @MethodSource("tables")
    @FuzzTest
    void fieldTables(byte[] input) {
        if (input.length == 0) {
            return;
        }
        FieldTable table;
        try {
            table = FieldTable.parse(ByteBuffer.wrap(input, 1, input.length - 1).slice(), 8);
        } catch (Refusal malformed) {
            return;
        }
        checkReadsAlike(table);
        SocketlessConnection.replay(Role.values()[Math.floorMod(input[0], Role.values().length)].conversation(table));
    }

    private static void checkReadsAlike(FieldTable table) {
        FieldTable changed = table.with("new", "value");
        FieldTable.check(ByteBuffer.wrap(table.sorted().bytes()), 8);
        assertThat(changed.text("new")).isEqualTo("value");
        assertThat(changed.without("new").toMap())
                .isEqualTo(table.without("new").toMap());
        table.toMap().values().forEach(InputFuzzTest::checkReadsAlike);
    }

    private static void checkReadsAlike(FieldValue value) {
        assertThat(value.matches(value)).as(value.toString()).isTrue();
        value.elements().forEach(InputFuzzTest::checkReadsAlike);
        if (!value.table().isEmpty()) {
            checkReadsAlike(value.table());
        }
    }
}
