package dev.waypost.engine.feature.twophase;

import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.access.PasswordHash;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.harness.EngineLimitsBuilder;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TwoPhaseValidatorTest extends TwoPhaseFixture {
    static Stream<Arguments> wrongHeaders() {
        return Stream.of(
                arguments(table("x-prepare", "a"), "needs the header 'x-prepare-check'"),
                arguments(table("x-prepare-check", "checks"), "'x-prepare-check': it has no effect without x-prepare"),
                arguments(table("x-prepare-timeout", 5), "'x-prepare-timeout': it has no effect without x-prepare"),
                arguments(headers(""), "'x-prepare': expected 1 to 255 bytes"),
                arguments(headers("é".repeat(128)), "'x-prepare': expected 1 to 255 bytes"),
                arguments(headers("a").with("x-prepare", FieldValue.of(true)), "'x-prepare': expected a string"),
                arguments(headers("a").with("x-prepare-check", "typo"), "'x-prepare-check': no queue 'typo'"),
                arguments(headers("a").with("x-prepare-timeout", "0"), "'x-prepare-timeout': {value_zero"),
                arguments(headers("a").with("x-prepare-timeout", "soon"), "'x-prepare-timeout'"),
                arguments(headers("open").with("x-prepare-check", "q"), "'open' is checked through queue 'checks'"));
    }

    @ParameterizedTest
    @MethodSource("wrongHeaders")
    void aWrongHeaderIsRefusedByName(FieldTable headers, String complaint) {
        prepare("open", "body");

        assertThat(refusalOf(publishing("", headers))).startsWith("406").contains(complaint);
    }

    @Test
    void aDecisionNeedsAnId() {
        assertThat(refusalOf(
                        new Request.Publish(TestMessages.message("waypost.control", "commit", "", table()), false)))
                .endsWith("needs the header 'x-prepare'");
    }

    @Test
    void aDirectReplyCannotBePrepared() {
        assertThat(refusalOf(new Request.Publish(
                        TestMessages.message("", "amq.rabbitmq.reply-to.x", "", headers("a")), false)))
                .endsWith("a direct reply cannot have the header 'x-prepare'");
    }

    @Test
    void preparingNeedsTheRightToWriteToTheExchangeAndTheCheckQueue() {
        assertThat(writing("checks").refusalOf(publishing("amq.direct", headers("a"))))
                .contains("403", "write access to exchange 'amq.direct'");
        assertThat(writing("amq.direct").refusalOf(publishing("amq.direct", headers("a"))))
                .contains("403", "write access to queue 'checks'");
        writing("amq.direct|checks").call(publishing("amq.direct", headers("a")), Event.Done.class);
        writing("amq.direct|amq.default").call(publishing("amq.direct", headers("a")), Event.Done.class);
    }

    @Test
    void decidingAndJoiningNeedTheRightToWriteToEveryExchangeOfTheTransaction() {
        client.call(publishing("amq.direct", headers("a")), Event.Done.class);
        client.call(publishing("amq.topic", headers("a")), Event.Done.class);

        for (Request request :
                List.of(deciding("commit", "a"), deciding("rollback", "a"), publishing("amq.direct", headers("a")))) {
            assertThat(writing("amq.direct|checks").refusalOf(request)).contains("403", "exchange 'amq.topic'");
        }
        writing("amq.direct|amq.topic").call(deciding("commit", "a"), Event.Done.class);
    }

    @Test
    void aDecisionThatComesFirstBindsOnlyExchangesThatItsUserMayWriteTo() {
        assertThat(writing("").refusalOf(deciding("commit", "a"))).startsWith("403");
        writing("amq.direct").call(deciding("commit", "a"), Event.Done.class);
        client.bind("amq.direct", "q", "q", FieldTable.EMPTY);

        assertThat(refusalOf(publishing("", headers("a")))).contains("403", "was decided by a user who may not write");
        client.call(publishing("amq.direct", headers("a")), Event.Done.class);
        assertThat(client.queuedCount("q")).isOne();
    }

    @Test
    void aDecisionInATransactionIsRefusedIfItsUserLosesAccessBeforeTheCommit() {
        TestClient decider = writing("amq.direct");
        decider.call(new Request.SelectTransactions());
        decider.call(deciding("commit", "a"), Event.Done.class);

        broker.ask(admin -> admin.accounts().revoke("writer of amq.direct", SimulatedEngine.HOST));

        assertThat(decider.refusalOf(new Request.Commit())).contains("403", "exchange 'waypost.control'");
    }

    @Test
    void undecidedMessagesAreLimitedByTheirMemoryWhateverTheirBodies() {
        leaveRoomFor(2);
        prepare("a", "x".repeat(5000), "y");

        assertThat(refusalOf(publishing("", headers("b")))).contains("406", "max-state-memory");
        rollBack("a");
        client.call(new Request.SelectTransactions());
        prepare("b", "1", "2");
        assertThat(client.refusalOf(publishing("", headers("b")))).contains("max-state-memory");
    }

    @Test
    void aDecisionIsRememberedForADay() {
        commit("a");
        broker.advance(Duration.ofDays(1).minusMillis(1));
        interrupt("restart");
        assertThat(refusalOf(deciding("rollback", "a"))).startsWith("406");

        broker.advanceMillis(2000);

        rollBack("a");
    }

    @Test
    void atTheLimitOfDecisionsOnlyOpenTransactionsAreDecidedAndTheOldestGoAfterAnHour() {
        limitTo(new EngineLimitsBuilder().decisions(1000));
        prepare("open", "body");
        IntStream.range(0, 1000).forEach(i -> commit("t" + i));
        broker.advance(Duration.ofMinutes(59));
        assertThat(refusalOf(deciding("commit", "new"))).contains("406", "max-decisions 1000");
        assertThat(refusalOf(publishing("", headers("new")))).contains("406", "max-decisions 1000");
        commit("t0");
        commit("open");

        broker.advance(Duration.ofMinutes(2));

        assertThat(refusalOf(deciding("rollback", "t251"))).endsWith("it was committed");
        rollBack("t250");
    }

    /** A connection of a user who may write only to these names. */
    private TestClient writing(String names) {
        String user = "writer of " + names;
        NamePattern write = names.isEmpty() ? NamePattern.NOTHING : NamePattern.of("write", "^(" + names + ")$");
        broker.ask(admin -> {
            admin.accounts().save(new User(user, PasswordHash.NONE, List.of()));
            return admin.accounts()
                    .grant(new Permission(user, SimulatedEngine.HOST, NamePattern.NOTHING, write, NamePattern.NOTHING));
        });
        ConnectionOrigin origin = SimulatedEngine.LOGIN.origin();
        return broker.connect(new Request.Connect(user, SimulatedEngine.HOST, true, origin, false));
    }
}
