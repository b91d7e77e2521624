package dev.waypost.engine.lockstep;

import static dev.waypost.engine.simulation.Invariant.AN_OPEN_TRANSACTION_IS_CHECKED_ONCE_PER_TIMEOUT;
import static dev.waypost.engine.simulation.Invariant.AN_UNANSWERED_TRANSACTION_IS_SET_ASIDE_UNTIL_DECIDED;
import static dev.waypost.engine.simulation.Invariant.A_DECISION_IS_FINAL;
import static dev.waypost.engine.simulation.Invariant.A_PREPARED_MESSAGE_IS_UNSEEN_UNTIL_COMMITTED;
import static dev.waypost.engine.simulation.Invariant.A_ROLLED_BACK_MESSAGE_NEVER_ARRIVES;

import dev.waypost.engine.api.client.Event;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.harness.TestMessages;
import dev.waypost.engine.simulation.Invariant;
import dev.waypost.engine.simulation.SimulationCoverage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The expected state of two-phase transactions. */
final class ExpectedTransactions {
    static final String CHECK_QUEUE = "checks";
    static final String UNDECIDED_QUEUE = "waypost.undecided";

    private static final int MAX_CHECKS = 15;

    private final ExpectedState expected;
    private final SimulationCoverage coverage;
    private final Map<String, Open> open = new LinkedHashMap<>();
    private final Map<String, Boolean> decided = new LinkedHashMap<>();
    private final List<String> unreadChecks = new ArrayList<>();

    ExpectedTransactions(ExpectedState expected, SimulationCoverage coverage) {
        this.expected = expected;
        this.coverage = coverage;
    }

    /** A timeout ends in 5, like every other duration. Some are so short that their checks run out. */
    static long timeoutOf(PublishedMessage published) {
        return published.serial() % 3 == 0 ? 2005 : 5;
    }

    static Request decision(String id, boolean commit) {
        return new Request.Publish(
                TestMessages.message(
                        "waypost.control", commit ? "commit" : "rollback", "", TestMessages.table("x-prepare", id)),
                false);
    }

    List<String> openIds() {
        return List.copyOf(open.keySet());
    }

    List<String> decidedIds() {
        return List.copyOf(decided.keySet());
    }

    List<PublishedMessage> messagesOf(String id) {
        return open.containsKey(id) ? open.get(id).messages : List.of();
    }

    boolean wasCommitted(String id, boolean ifUndecided) {
        return decided.getOrDefault(id, ifUndecided);
    }

    void prepare(PublishedMessage published) {
        Boolean committed = decided.get(published.transaction());
        if (committed != null) {
            coverage.countIf(true, committed ? "prepared after its commit" : "prepared after its rollback");
            end(published, committed);
            return;
        }
        Open transaction = open.computeIfAbsent(published.transaction(), unused -> new Open());
        transaction.messages.add(published);
        transaction.checks = 0;
        transaction.timeoutMillis = timeoutOf(published);
        transaction.dueAtMillis = expected.nowMillis() + transaction.timeoutMillis;
        expected.expectAbsent(published, A_PREPARED_MESSAGE_IS_UNSEEN_UNTIL_COMMITTED);
    }

    void decide(String id, boolean commit) {
        coverage.countIf(decided.put(id, commit) != null, "decided again");
        Open transaction = open.remove(id);
        if (transaction != null) {
            coverage.countIf(commit && transaction.messages.size() > 1, "several committed");
            coverage.countIf(commit && transaction.undecided > 0, "committed after being set aside");
            transaction.messages.forEach(published -> end(published, commit));
        }
    }

    void catchUp() {
        open.forEach((id, transaction) -> {
            if (transaction.dueAtMillis > expected.nowMillis()) {
                return;
            }
            if (transaction.checks < MAX_CHECKS) {
                unreadChecks.add(id + " #" + ++transaction.checks);
                transaction.dueAtMillis = expected.nowMillis() + transaction.timeoutMillis;
            } else {
                transaction.undecided = transaction.messages.size();
            }
        });
    }

    /** Takes the checks that have been sent, and compares them and the undecided queue with the model. */
    void inspect(TestClient inspector) {
        List<String> checks = new ArrayList<>();
        while (inspector.call(new Request.Get(CHECK_QUEUE, true)) instanceof Event.Got got) {
            Message check = got.message();
            checks.add(check.properties().text(MessageProperty.CORRELATION_ID) + " #"
                    + check.headers().get("x-check-count").number());
        }
        Collections.sort(checks);
        Collections.sort(unreadChecks);
        AN_OPEN_TRANSACTION_IS_CHECKED_ONCE_PER_TIMEOUT.check(
                checks.equals(unreadChecks), "expected " + unreadChecks + " and got", checks);
        unreadChecks.clear();
        long undecided =
                open.values().stream().mapToLong(each -> each.undecided).sum();
        long queued = inspector.queuedCount(UNDECIDED_QUEUE);
        AN_UNANSWERED_TRANSACTION_IS_SET_ASIDE_UNTIL_DECIDED.check(
                queued == undecided, "expected " + undecided + " and found", queued);
    }

    /** Asks for the opposite of a decision, which ends this client's channel. */
    void contradict(String id, TestClient client) {
        Event answer = client.call(decision(id, !decided.get(id)));
        A_DECISION_IS_FINAL.check(answer instanceof Event.Refused, "was reversed", id);
        coverage.countIf(true, "decision contradicted");
        client.disconnect();
    }

    private void end(PublishedMessage published, boolean committed) {
        if (committed) {
            coverage.countIf(published.deliverInMillis() > 0, "delayed from its commit");
            expected.admit(published, Invariant.A_COMMITTED_MESSAGE_ARRIVES_ONCE);
        } else {
            expected.expectAbsent(published, A_ROLLED_BACK_MESSAGE_NEVER_ARRIVES);
        }
    }

    private static final class Open {
        final List<PublishedMessage> messages = new ArrayList<>();
        int checks;
        int undecided;
        long timeoutMillis;
        long dueAtMillis;
    }
}
