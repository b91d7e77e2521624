package dev.waypost.engine.metadata;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import dev.waypost.engine.api.view.HostCounters;
import dev.waypost.engine.runtime.StateMemory;
import dev.waypost.store.checkpoint.IncrementalSnapshotter;
import dev.waypost.store.checkpoint.Snapshot;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One virtual host's exchanges and bindings. */
public final class VirtualHost {
    /** The heap that a new host takes, with its standard exchanges and its entries in per-host tables. */
    public static final int NEW_HOST_BYTES = 14_000;

    private static final int HOST_BYTES = 5000;

    private final long id;
    private final String name;
    private final HostCounters hostCounters;
    private final StateMemory.HostAccount memory;
    private final Map<String, Exchange> exchanges = new LinkedHashMap<>();
    private final Map<BindingDestination, Set<Binding>> bindingsByDestination = new HashMap<>();
    private final IncrementalSnapshotter<Exchange> snapshotter = new IncrementalSnapshotter<>(this::addTo);

    private HostMetadata metadata = HostMetadata.DEFAULT;
    private int bindingCount;
    private long memoryBytes;

    VirtualHost(long id, String name, HostCounters hostCounters, StateMemory.HostAccount memory) {
        this.id = id;
        this.name = name;
        this.hostCounters = hostCounters;
        this.memory = memory;
        addMemoryUse(HOST_BYTES + metadata.memoryBytes());
    }

    /** Never reused, so a new host inherits no history or delayed messages from a deleted host of that name. */
    public long id() {
        return id;
    }

    public String name() {
        return name;
    }

    public HostMetadata metadata() {
        return metadata;
    }

    public StateMemory.HostAccount memory() {
        return memory;
    }

    public @Nullable Exchange findExchange(String exchange) {
        return exchanges.get(exchange);
    }

    /** Refuses a name that no exchange has. */
    public Exchange exchange(String exchange) {
        Exchange found = exchanges.get(exchange);
        if (found == null) {
            throw Refusal.notFound(ResourceName.exchange(exchange, name));
        }
        return found;
    }

    public List<Exchange> exchanges() {
        return List.copyOf(exchanges.values());
    }

    public Stream<String> exchangeNames() {
        return exchanges.keySet().stream();
    }

    public List<Binding> bindingsTo(BindingDestination destination) {
        return List.copyOf(bindingsByDestination.getOrDefault(destination, Set.of()));
    }

    public @Nullable Binding firstBindingTo(BindingDestination destination) {
        Set<Binding> bindings = bindingsByDestination.get(destination);
        return bindings == null ? null : bindings.iterator().next();
    }

    public List<BindingDestination> boundDestinations() {
        return List.copyOf(bindingsByDestination.keySet());
    }

    public int exchangeCount() {
        return exchanges.size();
    }

    /** Not counting the standard exchanges. */
    public int declaredExchangeCount() {
        return exchanges.size() - ExchangeDeclaration.STANDARD.size();
    }

    public int bindingCount() {
        return bindingCount;
    }

    void addTo(Snapshot snapshot) {
        snapshot.add(new TopologyFacts.VirtualHostCreated(name, id));
        snapshot.add(new TopologyFacts.VirtualHostDescribed(name, metadata));
        snapshotter.begin(snapshot);
    }

    void setMetadata(HostMetadata changed) {
        addMemoryUse(changed.memoryBytes() - metadata.memoryBytes());
        metadata = changed;
    }

    void add(ExchangeDeclaration declaration) {
        exchanges.put(declaration.name(), new Exchange(declaration, hostCounters.newChild(name), snapshotter));
        addMemoryUse(Exchange.memoryBytes(declaration));
    }

    /** Also removes the bindings from the exchange. */
    void remove(String exchange) {
        Exchange removed = requireNonNull(exchanges.remove(exchange));
        removed.delete();
        removed.bindings().forEach(this::unindex);
        addMemoryUse(-removed.memoryBytes());
    }

    void delete() {
        addMemoryUse(-memoryBytes);
    }

    void bind(Binding asked) {
        Exchange source = requireNonNull(exchanges.get(asked.source()));
        Set<Binding> siblings =
                bindingsByDestination.computeIfAbsent(asked.destination(), unused -> new LinkedHashSet<>(4));
        // Bindings share their names, which would otherwise be a fifth of their memory.
        BindingDestination destination = siblings.isEmpty()
                ? asked.destination()
                : siblings.iterator().next().destination();
        Binding binding = new Binding(source.name(), destination, asked.key(), asked.arguments());
        bindingCount++;
        source.add(binding);
        addMemoryUse(source.memoryBytes(binding));
        siblings.add(binding);
    }

    void unbind(Binding binding) {
        Exchange source = requireNonNull(exchanges.get(binding.source()));
        source.remove(binding);
        addMemoryUse(-source.memoryBytes(binding));
        unindex(binding);
    }

    private void addTo(Exchange exchange, Snapshot snapshot) {
        snapshot.add(new TopologyFacts.ExchangeDeclared(name, exchange.declaration()));
        snapshot.addAll(List.copyOf(exchange.bindings()), binding -> new TopologyFacts.Bound(name, binding));
    }

    private void addMemoryUse(long bytes) {
        memoryBytes += bytes;
        memory.add(bytes);
    }

    private void unindex(Binding binding) {
        bindingCount--;
        bindingsByDestination.computeIfPresent(
                binding.destination(), (unused, bound) -> bound.remove(binding) && bound.isEmpty() ? null : bound);
    }
}
