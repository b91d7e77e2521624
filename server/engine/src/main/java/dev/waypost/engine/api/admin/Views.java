package dev.waypost.engine.api.admin;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.view.ConnectionView;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Copies of the engine's state. A long list comes as a supplier, to be read once the request is answered. */
public interface Views {
    List<HostView> hosts();

    /** Refuses a host that does not exist, as do the other methods that take a host. */
    HostView host(String name);

    /** How many messages deleting the host would drop. */
    long messageCount(String hostName);

    /**
     * The next queues of all hosts in order of id, from this id on. Empty at the end. Another shard's queue is among
     * them only if it is moving, or delayed messages wait for it here.
     */
    List<QueueView> queuesFrom(long id);

    @Nullable
    QueueView findQueue(String host, String name);

    Supplier<List<ExchangeView>> exchanges(String hostName);

    @Nullable
    ExchangeView findExchange(String hostName, String name);

    /** Without the default exchange's bindings, which are implicit. */
    Supplier<List<Binding>> bindings(String host);

    List<Binding> bindingsFrom(String host, String exchange);

    List<Binding> bindingsTo(String host, BindingDestination destination);

    Supplier<List<PolicyTarget>> policyQueues(String host);

    Supplier<List<ConnectionView>> connections();
}
