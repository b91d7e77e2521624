package dev.waypost.engine.topology;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.budget.StateMemory;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.refusal.Resource;
import dev.waypost.engine.tally.Tallies;
import dev.waypost.store.checkpoint.Snapshot;
import dev.waypost.store.checkpoint.Sweep;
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
    private final Tallies tallies;
    private final StateMemory.Account memory;
    private final Map<String, Exchange> exchanges = new LinkedHashMap<>();
    private final Map<Destination, Set<Binding>> bindingsByDestination = new HashMap<>();
    private final Sweep<Exchange> sweep = new Sweep<>(this::describe);

    private HostProfile profile = HostProfile.PLAIN;
    private int bindingCount;
    private long memoryBytes;

    VirtualHost(long id, String name, Tallies tallies, StateMemory.Account memory) {
        this.id = id;
        this.name = name;
        this.tallies = tallies;
        this.memory = memory;
        charge(HOST_BYTES + profile.memoryBytes());
    }

    /** Never reused, so a new host inherits no history or delayed messages from a deleted host of that name. */
    public long id() {
        return id;
    }

    public String name() {
        return name;
    }

    public HostProfile profile() {
        return profile;
    }

    public StateMemory.Account memory() {
        return memory;
    }

    public @Nullable Exchange findExchange(String exchange) {
        return exchanges.get(exchange);
    }

    /** Refuses a name that no exchange has. */
    public Exchange exchange(String exchange) {
        Exchange found = exchanges.get(exchange);
        if (found == null) {
            throw Refusal.notFound(Resource.exchange(exchange, name));
        }
        return found;
    }

    public List<Exchange> exchanges() {
        return List.copyOf(exchanges.values());
    }

    public Stream<String> exchangeNames() {
        return exchanges.keySet().stream();
    }

    public List<Binding> bindingsTo(Destination destination) {
        return List.copyOf(bindingsByDestination.getOrDefault(destination, Set.of()));
    }

    public @Nullable Binding firstBindingTo(Destination destination) {
        Set<Binding> bindings = bindingsByDestination.get(destination);
        return bindings == null ? null : bindings.iterator().next();
    }

    public List<Destination> boundDestinations() {
        return List.copyOf(bindingsByDestination.keySet());
    }

    public int exchangeCount() {
        return exchanges.size();
    }

    /** Not counting the standard exchanges. */
    public int declaredExchangeCount() {
        return exchanges.size() - Topology.STANDARD_EXCHANGES.size();
    }

    public int bindingCount() {
        return bindingCount;
    }

    void describe(Snapshot snapshot) {
        snapshot.add(new TopologyFacts.HostCreated(name, id));
        snapshot.add(new TopologyFacts.HostDescribed(name, profile));
        sweep.begin(snapshot);
    }

    void setProfile(HostProfile changed) {
        charge(changed.memoryBytes() - profile.memoryBytes());
        profile = changed;
    }

    void add(ExchangeDeclaration declaration) {
        exchanges.put(declaration.name(), new Exchange(declaration, tallies.within(name), sweep));
        charge(Exchange.memoryBytes(declaration));
    }

    /** Also removes the bindings from the exchange. */
    void remove(String exchange) {
        Exchange removed = requireNonNull(exchanges.remove(exchange));
        removed.delete();
        removed.bindings().forEach(this::forget);
        charge(-removed.memoryBytes());
    }

    void delete() {
        charge(-memoryBytes);
    }

    void bind(Binding asked) {
        Exchange source = requireNonNull(exchanges.get(asked.source()));
        Set<Binding> siblings =
                bindingsByDestination.computeIfAbsent(asked.destination(), unused -> new LinkedHashSet<>(4));
        // Bindings share their names, which would otherwise be a fifth of their memory.
        Destination destination = siblings.isEmpty()
                ? asked.destination()
                : siblings.iterator().next().destination();
        Binding binding = new Binding(source.name(), destination, asked.key(), asked.arguments());
        bindingCount++;
        source.add(binding);
        charge(source.memoryBytes(binding));
        siblings.add(binding);
    }

    void unbind(Binding binding) {
        Exchange source = requireNonNull(exchanges.get(binding.source()));
        source.remove(binding);
        charge(-source.memoryBytes(binding));
        forget(binding);
    }

    private void describe(Exchange exchange, Snapshot snapshot) {
        snapshot.add(new TopologyFacts.ExchangeDeclared(name, exchange.declaration()));
        snapshot.addAll(List.copyOf(exchange.bindings()), binding -> new TopologyFacts.Bound(name, binding));
    }

    private void charge(long bytes) {
        memoryBytes += bytes;
        memory.add(bytes);
    }

    private void forget(Binding binding) {
        bindingCount--;
        bindingsByDestination.computeIfPresent(
                binding.destination(), (unused, bound) -> bound.remove(binding) && bound.isEmpty() ? null : bound);
    }
}
