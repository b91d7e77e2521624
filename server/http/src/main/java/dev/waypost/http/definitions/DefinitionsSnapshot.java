package dev.waypost.http.definitions;

import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.access.User;
import dev.waypost.engine.api.definition.Policy;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.resource.VhostBinding;
import java.util.List;
import java.util.function.Predicate;

/** The broker's existing definitions, in some or all of its virtual hosts. */
record DefinitionsSnapshot(
        List<HostView> hosts,
        List<User> users,
        List<Permission> permissions,
        List<Policy> policies,
        List<ExchangeView> exchanges,
        List<QueueView> queues,
        List<VhostBinding> bindings,
        List<Webhook> webhooks) {
    /** Blocks until the engine has answered. */
    static DefinitionsSnapshot take(EngineAccess engine, Predicate<String> hosts) {
        return new DefinitionsSnapshot(
                engine.hosts(hosts).join(),
                engine.ask(admin -> admin.accounts().users()).join(),
                engine.ask(admin -> admin.accounts().permissions()).join(),
                engine.policies(hosts).join(),
                engine.exchanges(hosts).join(),
                engine.queues(hosts).join(),
                engine.bindings(hosts).join(),
                engine.webhooks(webhook -> hosts.test(webhook.host())).join());
    }

    /** No client can declare such a name: the broker creates the resource, or generates the name. */
    static boolean isReserved(String name) {
        return name.isEmpty() || name.startsWith("amq.");
    }
}
