package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.delete;
import static dev.waypost.http.management.ManagementApi.deleted;
import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.named;
import static dev.waypost.http.management.ManagementApi.put;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;
import static dev.waypost.http.route.AccessLevel.POLICYMAKER;

import dev.waypost.engine.api.definition.Policy;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.resource.PolicyJson;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Lists, saves and deletes policies. */
record PolicyRoutes(EngineAccess engine) {
    private static final String ONE = "/api/policies/{vhost}/{name}";

    List<HttpRoute> routes() {
        return List.of(
                list("/api/policies", MANAGEMENT, "All policies")
                        .to(call -> ListQuery.list(call, PolicyJson.SHAPE, engine.policies(call.caller()::mayList))),
                list("/api/policies/{vhost}", MANAGEMENT, "The policies of a virtual host")
                        .to(call ->
                                ListQuery.list(call, PolicyJson.SHAPE, engine.policies(call.virtualHost()::equals))),
                single(ONE, POLICYMAKER, "A policy").to(this::show),
                put(ONE, POLICYMAKER, "Creates or replaces a policy, with effect at once")
                        .json(PolicyJson.FIELDS)
                        .to(this::save),
                delete(ONE, POLICYMAKER, "Deletes a policy")
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(call -> {
                            String name = call.path("name");
                            return engine.ask(admin -> admin.policies().delete(call.virtualHost(), name))
                                    .thenApply(existed -> deleted(existed, "policy", name));
                        }));
    }

    private CompletableFuture<Reply> show(ApiCall call) {
        String name = call.path("name");
        return engine.policies(call.virtualHost()::equals)
                .thenApply(policies -> named(policies, Policy::name, "policy", name))
                .thenApply(policy -> ListQuery.answerOne(call.query(), PolicyJson.SHAPE, policy));
    }

    private CompletableFuture<Reply> save(ApiCall call) {
        Policy policy = PolicyJson.read(call.virtualHost(), call.path("name"), call.json());
        PolicyJson.refuseUnknownKeys(policy);
        // Only the definition's keys are logged: a value that is left over from federation may hold a password.
        call.audit("pattern %s, keys %s"
                .formatted(policy.pattern(), policy.definition().toMap().keySet()));
        return engine.ask(admin -> Precondition.of(call, "policy", policy.name())
                .save(
                        admin.policies().all().stream()
                                .anyMatch(other -> other.host().equals(policy.host())
                                        && other.name().equals(policy.name())),
                        () -> admin.policies().save(policy)));
    }
}
