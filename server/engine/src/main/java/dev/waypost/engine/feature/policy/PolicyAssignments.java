package dev.waypost.engine.feature.policy;

import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.runtime.JobScheduler;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Which policy each <em>subject</em>, a queue or an exchange, has. A subject goes from its old policy to the new in
 * one step.
 *
 * @param <T> a queue or an exchange
 */
final class PolicyAssignments<T> {
    private final PolicyRegistry policies;
    private final BiPredicate<Policy, T> matches;
    private final BiConsumer<T, @Nullable Policy> whenChanged;
    private final Map<T, Policy> assigned = new WeakHashMap<>();

    PolicyAssignments(
            PolicyRegistry policies, BiPredicate<Policy, T> matches, BiConsumer<T, @Nullable Policy> whenChanged) {
        this.policies = policies;
        this.matches = matches;
        this.whenChanged = whenChanged;
    }

    @Nullable
    Policy of(T subject) {
        return assigned.get(subject);
    }

    /** Matches all patterns at once, so it is only for recovery and for followers. */
    void choose(String host, T subject) {
        for (Policy policy : policies.ranking(host).highestFirst) {
            if (matches.test(policy, subject)) {
                assign(subject, policy);
                return;
            }
        }
        assign(subject, null);
    }

    /** The job that reassigns the subjects after these policies were saved or deleted. Jobs may overlap. */
    JobScheduler.Job afterChange(String host, Set<String> policyNames, List<T> subjects) {
        return new Reassignment(host, policyNames, subjects.iterator());
    }

    void assign(T subject, @Nullable Policy policy) {
        Policy former = policy == null ? assigned.remove(subject) : assigned.put(subject, policy);
        if (policy != null ? !policy.equals(former) : former != null) {
            whenChanged.accept(subject, policy);
        }
    }

    /**
     * Matches one pattern a step. A subject whose policy is unchanged is matched only against the changed policies,
     * so the cost of a change does not grow with the number of policies.
     */
    private final class Reassignment implements JobScheduler.Job {
        private final String host;
        private final Set<String> policyNames;
        private final Iterator<T> subjects;

        private @Nullable T subject;
        private PolicyRegistry.@Nullable Ranking ranking;
        private List<Policy> changed = List.of();
        private Iterator<Policy> candidates = Collections.emptyIterator();

        Reassignment(String host, Set<String> policyNames, Iterator<T> subjects) {
            this.host = host;
            this.policyNames = policyNames;
            this.subjects = subjects;
        }

        @Override
        public boolean step() {
            T current = subject;
            if (current == null && !subjects.hasNext()) {
                return false;
            }
            PolicyRegistry.Ranking latest = policies.ranking(host);
            if (latest != ranking) {
                changed = latest.highestFirst.stream()
                        .filter(policy -> policyNames.contains(policy.name()))
                        .toList();
            }
            if (current == null || latest != ranking) {
                current = current == null ? subjects.next() : current;
                subject = current;
                ranking = latest;
                candidates = (isOutdated(of(current)) ? latest.highestFirst : changed).iterator();
            }
            Policy candidate = candidates.hasNext() ? candidates.next() : null;
            if (candidate == null || matches.test(candidate, current)) {
                Policy present = of(current);
                if (isOutdated(present) || outranks(candidate, present)) {
                    assign(current, candidate);
                }
                subject = null;
            }
            return true;
        }

        private static boolean outranks(@Nullable Policy one, @Nullable Policy other) {
            return one != null && (other == null || Policy.BY_RANK.compare(one, other) < 0);
        }

        private boolean isOutdated(@Nullable Policy policy) {
            return policy != null && !policy.equals(policies.in(host).get(policy.name()));
        }
    }
}
