package dev.waypost.http.management;

import static dev.waypost.http.management.Management.delete;
import static dev.waypost.http.management.Management.deleted;
import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.management.Management.put;
import static dev.waypost.http.route.Access.MANAGEMENT;
import static dev.waypost.http.route.Access.POLICYMAKER;

import dev.waypost.engine.policy.Policy;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.PolicyForm;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Lists, saves and deletes policies. */
final class PolicyRoutes {
    private static final String ONE = "/api/policies/{vhost}/{name}";

    private final Desk desk;

    PolicyRoutes(Desk desk) {
        this.desk = desk;
    }

    List<Route> routes() {
        return List.of(
                list("/api/policies", MANAGEMENT, "All policies").to(call -> listed(call, call.caller()::mayList)),
                list("/api/policies/{vhost}", MANAGEMENT, "The policies of a virtual host")
                        .to(call -> listed(call, call.virtualHost()::equals)),
                one(ONE, POLICYMAKER, "A policy").to(this::show),
                put(ONE, POLICYMAKER, "Creates or replaces a policy, with effect at once")
                        .json(PolicyForm.FIELDS)
                        .to(this::save),
                delete(ONE, POLICYMAKER, "Deletes a policy").to(call -> {
                    String name = call.path("name");
                    return desk.ask(office -> office.policies().delete(call.virtualHost(), name))
                            .thenApply(existed -> deleted(existed, "policy", name));
                }));
    }

    private CompletableFuture<Reply> listed(Call call, Predicate<String> hosts) {
        return desk.policies(hosts).thenApply(policies -> Listing.of(call.query(), PolicyForm.SHAPE, policies));
    }

    private CompletableFuture<Reply> show(Call call) {
        String name = call.path("name");
        return desk.policies(call.virtualHost()::equals)
                .thenApply(policies -> Listing.one(
                        call.query(),
                        PolicyForm.SHAPE,
                        found(
                                policies.stream()
                                        .filter(policy -> policy.name().equals(name))
                                        .findAny()
                                        .orElse(null),
                                "policy",
                                name)));
    }

    private CompletableFuture<Reply> save(Call call) {
        Policy policy = PolicyForm.read(call.virtualHost(), call.path("name"), call.json());
        PolicyForm.refuseUnknownKeys(policy);
        // Only the definition's keys are logged: a value that is left over from federation may hold a password.
        call.audit("pattern %s, keys %s"
                .formatted(policy.pattern(), policy.definition().toMap().keySet()));
        return desk.ask(office -> Precondition.of(call, "policy", policy.name())
                .save(
                        office.policies().all().stream()
                                .anyMatch(other -> other.host().equals(policy.host())
                                        && other.name().equals(policy.name())),
                        () -> office.policies().save(policy)));
    }
}
