package dev.waypost.http.definitions;

import dev.waypost.engine.access.Permission;
import dev.waypost.engine.access.User;
import dev.waypost.engine.policy.Policy;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.HostView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.HostBinding;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** The broker's existing definitions, in some or all of its virtual hosts. */
record Inventory(
        List<HostView> hosts,
        List<User> users,
        List<Permission> permissions,
        List<Policy> policies,
        List<ExchangeView> exchanges,
        List<QueueView> queues,
        List<HostBinding> bindings,
        List<Webhook> webhooks) {
    /** Blocks until the engine has answered. */
    static Inventory take(Desk desk, Predicate<String> hosts) {
        return new Inventory(
                desk.hosts(hosts).join(),
                desk.ask(office -> office.accounts().users()).join(),
                desk.ask(office -> office.accounts().permissions()).join(),
                desk.policies(hosts).join(),
                desk.exchanges(hosts).join(),
                desk.queues(hosts).join(),
                desk.bindings(hosts).join(),
                desk.ask(office -> office.webhooks().all()).join().stream()
                        .filter(webhook -> hosts.test(webhook.host()))
                        .sorted(Comparator.comparing(Webhook::host).thenComparing(Webhook::name))
                        .toList());
    }

    /** No client can declare such a name: the broker creates the resource, or generates the name. */
    static boolean isReserved(String name) {
        return name.isEmpty() || name.startsWith("amq.");
    }
}
