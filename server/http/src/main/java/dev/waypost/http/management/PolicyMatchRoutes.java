package dev.waypost.http.management;

import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.route.Access.POLICYMAKER;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.pattern.NamePattern;
import dev.waypost.engine.policy.Policy;
import dev.waypost.engine.policy.PolicyTarget;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.PolicyForm;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import dev.waypost.http.listing.Page;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Which queues and exchanges policies match, before and after they are saved. */
final class PolicyMatchRoutes {
    private static final Duration MATCHING_TIME = Duration.ofSeconds(2);
    private static final Field<NamePattern> PATTERN = PolicyForm.PATTERN.optional();

    private final Desk desk;

    PolicyMatchRoutes(Desk desk) {
        this.desk = desk;
    }

    List<Route> routes() {
        return List.of(
                Route.get(
                                "/api/policy-matches/{vhost}",
                                POLICYMAKER,
                                "For each policy, how much it governs, and which others shadow it")
                        .with(Route.Trait.ANY_VHOST_FOR_ADMINISTRATORS)
                        .to(call -> survey(call, PolicyMatchRoutes::summaries)),
                Route.get(
                                "/api/policy-matches/{vhost}/{name}",
                                POLICYMAKER,
                                "The queues and exchanges that a policy matches, or would match with the pattern, apply-to and priority given")
                        .with(Route.Trait.ANY_VHOST_FOR_ADMINISTRATORS)
                        .query(PATTERN, PolicyForm.APPLY_TO, PolicyForm.PRIORITY)
                        .query(Page.PARAMETERS)
                        .to(call -> survey(call, (saved, targets) -> matches(call, saved, targets))));
    }

    private CompletableFuture<Reply> survey(Call call, BiFunction<List<Policy>, List<PolicyTarget>, JsonNode> answer) {
        String host = call.virtualHost();
        CompletableFuture<List<PolicyTarget>> targets = desk.ask(
                        office -> office.views().policyQueues(host))
                .thenCombine(
                        desk.exchanges(host::equals),
                        (queues, exchanges) -> Stream.concat(
                                        queues.get().stream().sorted(Comparator.comparing(PolicyTarget::name)),
                                        exchanges.stream().map(PolicyMatchRoutes::targetOf))
                                .toList());
        return desk.policies(host::equals).thenCombine(targets, answer).thenApply(Reply::json);
    }

    private static PolicyTarget targetOf(ExchangeView exchange) {
        return new PolicyTarget(
                PolicyTarget.Kind.EXCHANGE, exchange.declaration().name(), exchange.policy());
    }

    private static JsonNode summaries(List<Policy> saved, List<PolicyTarget> targets) {
        BooleanSupplier inTime = inTime();
        return Json.array(
                saved,
                policy -> PolicyMatches.of(policy, saved, targets, inTime).summary());
    }

    private static JsonNode matches(Call call, List<Policy> saved, List<PolicyTarget> targets) {
        PolicyMatches found = PolicyMatches.of(policyMeant(call, saved), saved, targets, inTime());
        Page page = Page.of(call.query());
        int count = found.matches().size();
        return found.summary()
                .setAll(page.json(Json.array(page.among(found.matches()), PolicyMatches.Match::json), count, count));
    }

    private static Policy policyMeant(Call call, List<Policy> saved) {
        Input query = call.query();
        String name = call.path("name");
        if (query.has(PATTERN) || query.has(PolicyForm.APPLY_TO) || query.has(PolicyForm.PRIORITY)) {
            return new Policy(
                    call.virtualHost(),
                    name,
                    query.get(PATTERN),
                    query.get(PolicyForm.APPLY_TO),
                    query.get(PolicyForm.PRIORITY),
                    FieldTable.EMPTY);
        }
        return found(
                saved.stream()
                        .filter(policy -> policy.name().equals(name))
                        .findAny()
                        .orElse(null),
                "policy",
                name);
    }

    private static BooleanSupplier inTime() {
        long startNanos = System.nanoTime();
        return () -> System.nanoTime() - startNanos < MATCHING_TIME.toNanos();
    }
}
