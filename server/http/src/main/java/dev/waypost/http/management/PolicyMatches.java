package dev.waypost.http.management;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.http.json.Json;
import dev.waypost.http.resource.PolicyJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queues and exchanges that a policy applies to, or would if it were saved. Computed off the engine's thread.
 *
 * @param complete false if time ran out before every name was tried
 */
record PolicyMatches(Policy policy, List<Match> matches, boolean complete) {
    enum Outcome {
        APPLIES,
        /** The name matches, and another policy outranks this one. */
        SHADOWED,
        /** The target has the saved version of the policy, and the new version does not match it. */
        RELEASED
    }

    /** The winner is the policy that the target has afterwards. */
    record Match(
            PolicyTarget target, Outcome outcome, @Nullable Policy winner) {
        ObjectNode json() {
            return Json.object()
                    .put("name", target.name())
                    .put("kind", target.kind() == PolicyTarget.Kind.EXCHANGE ? "exchange" : "queue")
                    .put("outcome", Json.label(outcome))
                    .put("policy", PolicyJson.nameOf(winner))
                    .put("present_policy", PolicyJson.nameOf(target.policy()));
        }
    }

    /** The saved policies are those of the same virtual host. A saved policy with the same name counts as replaced. */
    static PolicyMatches of(
            Policy policy, List<Policy> saved, List<PolicyTarget> targets, BooleanSupplier hasTimeLeft) {
        List<Policy> others = saved.stream()
                .filter(other -> !other.name().equals(policy.name()))
                .sorted(Policy.BY_RANK)
                .toList();
        List<Match> matches = new ArrayList<>();
        for (PolicyTarget target : targets) {
            if (!hasTimeLeft.getAsBoolean()) {
                return new PolicyMatches(policy, matches, false);
            }
            Policy current = target.policy();
            boolean hasIt = current != null && current.name().equals(policy.name());
            if (!policy.matches(target.kind(), target.name())) {
                if (hasIt) {
                    matches.add(new Match(target, Outcome.RELEASED, firstCovering(others, target)));
                }
                continue;
            }
            // A target that has this policy already can switch to another only if the priority is lowered.
            Policy rival = !hasIt
                    ? current
                    : policy.priority() < requireNonNull(current).priority() ? firstCovering(others, target) : null;
            boolean shadowed = rival != null && Policy.BY_RANK.compare(rival, policy) < 0;
            matches.add(
                    shadowed ? new Match(target, Outcome.SHADOWED, rival) : new Match(target, Outcome.APPLIES, policy));
        }
        return new PolicyMatches(policy, matches, true);
    }

    ObjectNode summary() {
        ObjectNode summary = Json.object()
                .put("vhost", policy.host())
                .put("name", policy.name())
                .put("complete", complete);
        for (Outcome outcome : Outcome.values()) {
            summary.put(Json.label(outcome), with(outcome).count());
        }
        summary.set("shadowed_by", namesOf(with(Outcome.SHADOWED).map(Match::winner)));
        return summary.set(
                "takes_from",
                namesOf(with(Outcome.APPLIES).map(match -> match.target().policy())));
    }

    private Stream<Match> with(Outcome outcome) {
        return matches.stream().filter(match -> match.outcome() == outcome);
    }

    private JsonNode namesOf(Stream<@Nullable Policy> policies) {
        return Json.texts(policies.filter(Objects::nonNull)
                .map(Policy::name)
                .filter(name -> !name.equals(policy.name()))
                .distinct()
                .sorted()
                .toList());
    }

    private static @Nullable Policy firstCovering(List<Policy> ranked, PolicyTarget target) {
        return ranked.stream()
                .filter(other -> other.matches(target.kind(), target.name()))
                .findFirst()
                .orElse(null);
    }
}
