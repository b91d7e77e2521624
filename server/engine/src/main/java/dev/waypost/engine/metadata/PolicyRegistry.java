package dev.waypost.engine.metadata;

import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.IdHash;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The stored policies of all virtual hosts. */
public final class PolicyRegistry {
    private final FactRecorder recorder;
    private final StateMemory memory;
    private final Map<String, Map<String, Policy>> byHostAndName = new LinkedHashMap<>();
    private final Map<String, Ranking> rankings = new HashMap<>();

    public PolicyRegistry(FactRecorder recorder, StateMemory memory) {
        this.memory = memory;
        this.recorder = recorder;
    }

    public void addTo(Snapshot snapshot) {
        snapshot.addAll(all(), PolicySaved::new);
    }

    public List<Policy> all() {
        return byHostAndName.values().stream()
                .flatMap(byName -> byName.values().stream())
                .toList();
    }

    /** A host's policies, sorted by name. */
    public Map<String, Policy> in(String host) {
        return byHostAndName.getOrDefault(host, Map.of());
    }

    /** Returns the same object until a policy of the host changes. */
    public Ranking ranking(String host) {
        return byHostAndName.containsKey(host)
                ? rankings.computeIfAbsent(host, unused -> new Ranking(in(host).values()))
                : Ranking.EMPTY;
    }

    public void save(Policy policy) {
        recorder.record(new PolicySaved(policy), this, true);
    }

    public void delete(String host, String name) {
        recorder.record(new PolicyDeleted(host, name), this, true);
    }

    /** Identifies a policy by all that it says. */
    public static long hashOf(Policy policy) {
        Encoder fields = new Encoder();
        new PolicySaved(policy).writeTo(fields);
        return IdHash.of(fields.toByteArray()).high() & Long.MAX_VALUE;
    }

    /** The policies of one virtual host at one moment. */
    public static final class Ranking {
        private static final Ranking EMPTY = new Ranking(List.of());

        public final List<Policy> highestFirst;
        private final Map<Long, Policy> byHash = new HashMap<>();

        private Ranking(Collection<Policy> policies) {
            highestFirst = policies.stream().sorted(Policy.BY_RANK).toList();
        }

        /** See {@link PolicyRegistry#hashOf}. */
        public @Nullable Policy withHash(long hash) {
            if (byHash.isEmpty()) {
                highestFirst.forEach(policy -> byHash.put(hashOf(policy), policy));
            }
            return byHash.get(hash);
        }
    }

    public record PolicySaved(Policy policy) implements StateChange<PolicyRegistry> {
        public static PolicySaved read(Decoder in) {
            return new PolicySaved(new Policy(
                    in.text(),
                    in.text(),
                    NamePattern.read(in),
                    in.text(),
                    in.smallNumber(),
                    FieldTable.ofChecked(in.bytes())));
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(policy.host())
                    .text(policy.name())
                    .text(policy.pattern().storedText())
                    .text(policy.applyTo());
            out.number(policy.priority()).bytes(policy.definition().bytes());
        }

        @Override
        public void applyTo(PolicyRegistry policies) {
            policies.rankings.remove(policy.host());
            Policy former = policies.byHostAndName
                    .computeIfAbsent(policy.host(), unused -> new TreeMap<>())
                    .put(policy.name(), policy);
            policies.memory.of(policy.host()).add(StateMemory.growth(former, policy));
        }
    }

    public record PolicyDeleted(String host, String name) implements StateChange<PolicyRegistry> {
        public static PolicyDeleted read(Decoder in) {
            return new PolicyDeleted(in.text(), in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(host).text(name);
        }

        @Override
        public void applyTo(PolicyRegistry policies) {
            policies.rankings.remove(host);
            policies.memory.of(host).add(StateMemory.growth(policies.in(host).get(name), null));
            policies.byHostAndName.computeIfPresent(
                    host, (unused, byName) -> byName.remove(name) != null && byName.isEmpty() ? null : byName);
        }
    }
}
