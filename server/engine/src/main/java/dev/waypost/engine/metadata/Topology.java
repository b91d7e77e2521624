package dev.waypost.engine.metadata;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.api.refusal.ReplyCode;
import dev.waypost.engine.api.view.HostCounters;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All virtual hosts, with their exchanges and bindings. A binding's source always exists, but the binding may
 * briefly outlive its destination.
 */
public final class Topology {

    private final FactRecorder recorder;
    private final HostCounters hostCounters;
    private final StateMemory memory;
    private final Map<String, VirtualHost> hosts = new LinkedHashMap<>();
    private final Map<Long, VirtualHost> hostsById = new HashMap<>();
    private final List<BiConsumer<VirtualHost, Exchange>> declarationListeners = new ArrayList<>();
    private final List<Consumer<String>> hostDeletionListeners = new ArrayList<>();

    private int exchangeCount;
    private int bindingCount;

    public Topology(FactRecorder recorder, HostCounters hostCounters, StateMemory memory) {
        this.recorder = recorder;
        this.hostCounters = hostCounters;
        this.memory = memory;
    }

    public @Nullable VirtualHost findHost(String name) {
        return hosts.get(name);
    }

    public @Nullable VirtualHost findHost(long id) {
        return hostsById.get(id);
    }

    /** Refuses a name that no host has. */
    public VirtualHost requireHost(String name) {
        VirtualHost host = hosts.get(name);
        if (host == null) {
            throw ReplyCode.NOT_FOUND.because("no vhost '" + name + "'");
        }
        return host;
    }

    /** A host that is known to exist. */
    public VirtualHost host(String name) {
        return requireNonNull(hosts.get(name), name);
    }

    /** Memory that outlives its host is charged to no host. */
    public StateMemory.HostAccount memoryOf(long hostId) {
        VirtualHost host = findHost(hostId);
        return host == null ? memory.of(StateMemory.NO_HOST) : host.memory();
    }

    public List<VirtualHost> hosts() {
        return List.copyOf(hosts.values());
    }

    /** For a walk over many rounds. Leaves out the hosts that are created or deleted before it gets to them. */
    public Iterator<VirtualHost> walkHosts() {
        return hosts().stream().filter(host -> findHost(host.id()) != null).iterator();
    }

    public int hostCount() {
        return hosts.size();
    }

    /** Over all hosts, not counting the standard exchanges. */
    public int declaredExchangeCount() {
        return exchangeCount - hosts.size() * ExchangeDeclaration.STANDARD.size();
    }

    /** Over all hosts. */
    public int bindingCount() {
        return bindingCount;
    }

    /** Listeners are called for live changes, not during replay. */
    public void onDeclaration(BiConsumer<VirtualHost, Exchange> listener) {
        declarationListeners.add(listener);
    }

    public void onHostDeletion(Consumer<String> listener) {
        hostDeletionListeners.add(listener);
    }

    public void setMetadata(VirtualHost host, HostMetadata metadata) {
        recorder.record(new TopologyFacts.VirtualHostDescribed(host.name(), metadata), this, true);
    }

    /** The host's queues must have been deleted. */
    public void deleteHost(String name) {
        recorder.record(new MessageFacts.VirtualHostDeleted(name), this, Topology::apply, true);
        hostDeletionListeners.forEach(listener -> listener.accept(name));
    }

    public void createHost(String name) {
        // The id may be taken: a salvaged folder keeps the ids from its former, longer journal.
        long id = recorder.uniqueNumber();
        while (hostsById.containsKey(id)) {
            id++;
        }
        recorder.record(new TopologyFacts.VirtualHostCreated(name, id), this, true);
        ExchangeDeclaration.STANDARD.forEach(exchange -> declare(host(name), exchange));
    }

    public void declare(VirtualHost host, ExchangeDeclaration exchange) {
        recorder.record(new TopologyFacts.ExchangeDeclared(host.name(), exchange), this, exchange.durable());
        declarationListeners.forEach(listener -> listener.accept(host, host.exchange(exchange.name())));
    }

    /** Deletes an exchange and the bindings from it. The caller removes the bindings to it. */
    public void delete(VirtualHost host, Exchange exchange) {
        recorder.record(
                new TopologyFacts.ExchangeDeleted(host.name(), exchange.name()),
                this,
                exchange.declaration().durable());
    }

    public void bind(VirtualHost host, Binding binding, boolean durable) {
        recorder.record(new TopologyFacts.Bound(host.name(), binding), this, durable);
    }

    public void unbind(VirtualHost host, Binding binding, boolean durable) {
        recorder.record(new TopologyFacts.Unbound(host.name(), binding), this, durable);
    }

    public void addTo(Snapshot snapshot) {
        hosts.values().forEach(host -> host.addTo(snapshot));
    }

    public void apply(MessageFacts.VirtualHostDeleted fact) {
        String name = fact.name();
        count(-1, host(name));
        host(name).delete();
        hostsById.remove(host(name).id());
        hosts.remove(name);
        hostCounters.remove(name);
    }

    void add(long id, String name) {
        VirtualHost host = new VirtualHost(id, name, hostCounters, memory.of(name));
        hosts.put(name, host);
        hostsById.put(id, host);
    }

    /** Applies a change to one host, and keeps the totals in step. */
    void change(String name, Consumer<VirtualHost> change) {
        VirtualHost host = host(name);
        count(-1, host);
        change.accept(host);
        count(1, host);
    }

    private void count(int sign, VirtualHost host) {
        exchangeCount += sign * host.exchangeCount();
        bindingCount += sign * host.bindingCount();
    }
}
