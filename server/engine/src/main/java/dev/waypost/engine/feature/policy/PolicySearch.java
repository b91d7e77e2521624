package dev.waypost.engine.feature.policy;

import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.PolicyTarget.Kind;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.metadata.PolicyRegistry;
import dev.waypost.engine.runtime.EngineSchedulers;
import dev.waypost.engine.runtime.JobScheduler;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the policy for a new queue or exchange. A host may have a thousand patterns that each take milliseconds, so a
 * job matches one pattern a step. Ordinary patterns all fit into the slice of the request that asks.
 */
final class PolicySearch {
    private static final int MAX_RESULTS = 1024;
    /** A slice is measured in bytes, so matching is charged at a rate that uses one up in 2 ms. */
    private static final long NANOS_PER_BUDGET_BYTE = 16;

    private final PolicyRegistry policies;
    private final EngineSchedulers time;
    /** The latest results, oldest first, for the declarations that waited for them and are about to be retried. */
    private final Map<Target, Optional<Policy>> results = new LinkedHashMap<>();

    PolicySearch(EngineContext context, PolicyRegistry policies) {
        this.policies = policies;
        this.time = context.time;
    }

    /** Passes on the highest policy that matches, or null. Returns false if that happens in a later turn. */
    boolean find(String host, Kind kind, String name, Consumer<@Nullable Policy> whenFound) {
        Target target = new Target(host, kind, name);
        Optional<Policy> known = policies.in(host).isEmpty() ? Optional.empty() : results.get(target);
        if (known != null) {
            whenFound.accept(known.orElse(null));
            return true;
        }
        Search search = new Search(target, whenFound);
        // One step is taken even if the slice is over, so a dead queue has its host's only such policy from the start.
        if (search.step()) {
            time.jobs().run(host, search);
        }
        return search.hasEnded;
    }

    /** Call when a policy of the host has changed. */
    void clearResults(String host) {
        results.keySet().removeIf(target -> target.host().equals(host));
    }

    private record Target(String host, Kind kind, String name) {}

    private final class Search implements JobScheduler.Job {
        private final Target target;
        private final Consumer<@Nullable Policy> whenFound;
        private PolicyRegistry.@Nullable Ranking ranking;
        private Iterator<Policy> candidates = Collections.emptyIterator();
        boolean hasEnded;

        Search(Target target, Consumer<@Nullable Policy> whenFound) {
            this.target = target;
            this.whenFound = whenFound;
        }

        @Override
        public boolean step() {
            PolicyRegistry.Ranking latest = policies.ranking(target.host());
            if (latest != ranking) {
                ranking = latest;
                candidates = latest.highestFirst.stream()
                        .filter(policy -> policy.appliesTo(target.kind()))
                        .iterator();
            }
            Policy candidate = candidates.hasNext() ? candidates.next() : null;
            if (candidate != null && matches(candidate)) {
                end(candidate);
            } else if (!candidates.hasNext()) {
                end(null);
            }
            return !hasEnded;
        }

        private boolean matches(Policy policy) {
            long startNanos = time.nanoClock().getAsLong();
            boolean matches = policy.matches(target.kind(), target.name());
            time.budget().spend((time.nanoClock().getAsLong() - startNanos) / NANOS_PER_BUDGET_BYTE);
            return matches;
        }

        private void end(@Nullable Policy found) {
            hasEnded = true;
            results.put(target, Optional.ofNullable(found));
            if (results.size() > MAX_RESULTS) {
                results.remove(results.keySet().iterator().next());
            }
            whenFound.accept(found);
        }
    }
}
