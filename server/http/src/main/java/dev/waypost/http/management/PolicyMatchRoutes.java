package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.named;
import static dev.waypost.http.route.AccessLevel.POLICYMAKER;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.access.NamePattern;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.listing.Page;
import dev.waypost.http.resource.PolicyJson;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Which queues and exchanges policies match, before and after they are saved. */
record PolicyMatchRoutes(EngineAccess engine) {
    private static final Duration MATCHING_TIME = Duration.ofSeconds(2);
    private static final ApiField<NamePattern> PATTERN = PolicyJson.PATTERN.optional();

    List<HttpRoute> routes() {
        return List.of(
                HttpRoute.get(
                                "/api/policy-matches/{vhost}",
                                POLICYMAKER,
                                "For each policy, how much it governs, and which others shadow it")
                        .with(HttpRoute.Trait.ANY_VHOST_FOR_ADMINISTRATORS)
                        .to(call -> withTargets(call, PolicyMatchRoutes::summaries)),
                HttpRoute.get(
                                "/api/policy-matches/{vhost}/{name}",
                                POLICYMAKER,
                                "The queues and exchanges that a policy matches, or would match with the pattern, apply-to and priority given")
                        .with(HttpRoute.Trait.ANY_VHOST_FOR_ADMINISTRATORS)
                        .query(PATTERN, PolicyJson.APPLY_TO, PolicyJson.PRIORITY)
                        .query(Page.PARAMETERS)
                        .to(call -> withTargets(call, (saved, targets) -> matches(call, saved, targets))));
    }

    private CompletableFuture<Reply> withTargets(
            ApiCall call, BiFunction<List<Policy>, List<PolicyTarget>, JsonNode> answer) {
        String host = call.virtualHost();
        CompletableFuture<List<PolicyTarget>> targets = engine.ask(
                        admin -> admin.views().policyQueues(host))
                .thenCombine(
                        engine.exchanges(host::equals),
                        (queues, exchanges) -> Stream.concat(
                                        queues.get().stream().sorted(Comparator.comparing(PolicyTarget::name)),
                                        exchanges.stream().map(PolicyMatchRoutes::targetOf))
                                .toList());
        return engine.policies(host::equals).thenCombine(targets, answer).thenApply(Reply::json);
    }

    private static PolicyTarget targetOf(ExchangeView exchange) {
        return new PolicyTarget(
                PolicyTarget.Kind.EXCHANGE, exchange.declaration().name(), exchange.policy());
    }

    private static JsonNode summaries(List<Policy> saved, List<PolicyTarget> targets) {
        BooleanSupplier inTime = hasTimeLeft();
        return Json.array(
                saved,
                policy -> PolicyMatches.of(policy, saved, targets, inTime).summary());
    }

    private static JsonNode matches(ApiCall call, List<Policy> saved, List<PolicyTarget> targets) {
        PolicyMatches found = PolicyMatches.of(requestedPolicy(call, saved), saved, targets, hasTimeLeft());
        Page page = Page.of(call.query());
        int count = found.matches().size();
        return found.summary()
                .setAll(page.json(Json.array(page.slice(found.matches()), PolicyMatches.Match::json), count, count));
    }

    private static Policy requestedPolicy(ApiCall call, List<Policy> saved) {
        JsonInput query = call.query();
        String name = call.path("name");
        if (query.has(PATTERN) || query.has(PolicyJson.APPLY_TO) || query.has(PolicyJson.PRIORITY)) {
            return new Policy(
                    call.virtualHost(),
                    name,
                    query.get(PATTERN),
                    query.get(PolicyJson.APPLY_TO),
                    query.get(PolicyJson.PRIORITY),
                    FieldTable.EMPTY);
        }
        return named(saved, Policy::name, "policy", name);
    }

    private static BooleanSupplier hasTimeLeft() {
        long startNanos = System.nanoTime();
        return () -> System.nanoTime() - startNanos < MATCHING_TIME.toNanos();
    }
}
