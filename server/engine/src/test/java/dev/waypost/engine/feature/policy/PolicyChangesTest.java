package dev.waypost.engine.feature.policy;

import static dev.waypost.engine.harness.SimulatedEngine.HOST;
import static dev.waypost.engine.harness.TestMessages.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.engine.DurableState;
import dev.waypost.engine.admin.AdminOperations;
import dev.waypost.engine.api.EngineLimits;
import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.harness.SimulatedEngine;
import dev.waypost.engine.harness.TestClient;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.RunnableQueues;
import dev.waypost.engine.runtime.EngineSchedulers;
import dev.waypost.engine.runtime.JobScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PolicyChangesTest {
    private final SimulatedEngine broker = SimulatedEngine.started();

    @Test
    void aChangeIsAppliedInLaterTurnsAndAnsweredOnceItIs() {
        broker.connectSending(IntStream.range(0, 300)
                .<Request>mapToObj(i ->
                        new Request.DeclareQueue(new QueueDeclaration("q" + i, true, false, false, FieldTable.EMPTY)))
                .toList());

        long governedInTheSameTurn = broker.ask(admin -> {
            admin.policies().save(policy("p", "^q", 0));
            return governed(admin);
        });

        assertThat(governedInTheSameTurn).isZero();
        assertThat(broker.<Long>ask(PolicyChangesTest::governed)).isEqualTo(300);
    }

    @Test
    void aStepMatchesOnePatternAndANewPolicyIsMatchedOnceForEachSubject() {
        PolicyRegistry policies = new DurableState(broker.store(), new RunnableQueues()).policies;
        int[] matches = {0};
        PolicyAssignments<String> assignments =
                new PolicyAssignments<>(policies, (policy, name) -> ++matches[0] < 0, (name, policy) -> {});
        IntStream.range(0, 100).forEach(i -> policies.save(policy("p" + i, "", i)));

        JobScheduler.Job job = assignments.afterChange(HOST, Set.of("p99"), List.of("a", "b", "c"));
        for (int steps = 1; job.step(); steps++) {
            assertThat(matches[0]).isLessThanOrEqualTo(steps);
        }

        assertThat(matches[0]).isEqualTo(3);
    }

    @Test
    void changesThatOverlapEndWithEverySubjectUnderItsHighestPolicy() {
        List<String> names = List.of("a", "ab", "abc", "b", "bc", "c");
        PolicyRegistry policies = new DurableState(broker.store(), new RunnableQueues()).policies;
        PolicyAssignments<String> sliced = byName(policies);
        Random random = new Random(1);
        for (int burst = 0; burst < 500; burst++) {
            List<JobScheduler.Job> jobs = new ArrayList<>();
            for (int changes = 4; changes > 0 || !jobs.isEmpty(); ) {
                if (changes > 0 && (jobs.isEmpty() || random.nextInt(4) == 0)) {
                    String name = "p" + random.nextInt(5);
                    if (random.nextInt(3) == 0) {
                        policies.delete(HOST, name);
                    } else {
                        policies.save(policy(name, names.get(random.nextInt(names.size())), random.nextInt(3)));
                    }
                    jobs.add(sliced.afterChange(HOST, Set.of(name), names));
                    changes--;
                } else {
                    JobScheduler.Job job = jobs.remove(random.nextInt(jobs.size()));
                    if (job.step()) {
                        jobs.add(job);
                    }
                }
            }
            PolicyAssignments<String> whole = byName(policies);
            names.forEach(name -> whole.choose(HOST, name));
            assertThat(names).allSatisfy(name -> assertThat(sliced.of(name)).isEqualTo(whole.of(name)));
        }
    }

    @Test
    void policiesSavedTogetherDropNothingThatTheHighestKeeps() {
        TestClient client = broker.connect();
        client.declare("q");
        IntStream.range(0, 7).forEach(i -> client.publish("q", "m" + i));
        Policy tight = new Policy(HOST, "tight", NamePattern.EVERYTHING, "all", 0, table("max-length", 1));

        broker.ask(admin -> admin.policies().saveAll(HOST, List.of(tight, policy("wide", "^q", 1))));
        broker.restart();

        assertThat(broker.connect().queuedCount("q")).isEqualTo(7);
    }

    @Test
    void aStartTakesEachQueuesLastPolicyAndThenFinishesAChangeThatWasCutShort() {
        DurableState state = new DurableState(broker.store(), new RunnableQueues());
        state.topology.createHost(HOST);
        Queue kept = state.queues.declare(HOST, new QueueDeclaration("kept", true, false, false, FieldTable.EMPTY));
        Queue moved = state.queues.declare(HOST, new QueueDeclaration("moved", true, false, false, FieldTable.EMPTY));
        state.policies.save(policy("first", "kept", 0));
        state.policies.save(policy("narrowed", "moved", 0));
        state.queues.setPolicyHash(kept, PolicyRegistry.hashOf(policy("first", "kept", 0)));
        state.queues.setPolicyHash(moved, PolicyRegistry.hashOf(policy("narrowed", "moved", 0)));
        state.policies.save(policy("higher", "kept", 1));
        state.policies.save(policy("narrowed", "other", 0));
        EngineContext context = state.newContext(EngineLimits.DEFAULT, new SplittableRandom(0), () -> 0);
        EngineSchedulers time = context.time;

        PolicyChanges policies = new PolicyChanges(
                context, state.policies, new PolicyApplier(state.policies, state.topology, state.queues));
        assertThat(policies.policyOf(kept).name()).isEqualTo("first");
        assertThat(policies.policyOf(moved)).isNull();
        context.clock.runDue();
        while (time.scheduler().hasWork()) {
            time.scheduler().runTurns(() -> {});
        }

        assertThat(policies.policyOf(kept).name()).isEqualTo("higher");
    }

    private static PolicyAssignments<String> byName(PolicyRegistry policies) {
        return new PolicyAssignments<>(
                policies, (policy, name) -> policy.pattern().matches(name), (name, policy) -> {});
    }

    private static long governed(AdminOperations admin) {
        return admin.messages().queues().inHost(HOST).stream()
                .filter(queue -> queue.settings().maxLength() == 7)
                .count();
    }

    private static Policy policy(String name, String pattern, int priority) {
        return new Policy(HOST, name, NamePattern.of("pattern", pattern), "all", priority, table("max-length", 7));
    }
}
