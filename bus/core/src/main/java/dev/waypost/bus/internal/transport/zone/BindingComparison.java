package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.transport.SubscriberBinding;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Compares the subscribers' bindings among the broker groups, for one thread. A group that has just connected gets
 * messages only after that: a message that reaches any queue counts as sent, so a subscriber that is not bound there
 * yet would lose it.
 *
 * <p>The bindings that a group is missing are also logged on that group. An instance that starts while the other group
 * is down has no other way to learn of them.
 */
final class BindingComparison {
    /** Each group's bindings as last read, which still count while the group is down. */
    private final Map<BrokerGroupClient, Set<SubscriberBinding>> lastSeen = new HashMap<>();

    /** For a pair of groups, the second's bindings that the first is missing. Cached, as the lists can be long. */
    private final Map<List<BrokerGroupClient>, Set<SubscriberBinding>> differences = new HashMap<>();

    /** Returns whether any group's readiness has changed. */
    boolean run(List<BrokerGroupClient> clients) {
        if (lastSeen.keySet().retainAll(clients)) {
            differences.clear();
        }
        if (clients.size() == 1) {
            return clients.get(0).updateMissingBindings(new MissingBindings(Set.of()));
        }
        boolean allTried = clients.stream().allMatch(BrokerGroupClient::wasTried);
        var connected =
                clients.stream().filter(client -> client.status().connected()).toList();
        var read = connected.stream().filter(this::read).toList();
        boolean complete = allTried && lastSeen.keySet().containsAll(connected);
        boolean changed = false;
        for (var client : clients) {
            if (!connected.contains(client)) {
                changed |= client.updateMissingBindings(null);
            } else if (complete && read.contains(client)) {
                changed |= missingBindings(client, clients, read)
                        .map(client::updateMissingBindings)
                        .orElse(false);
            }
        }
        return changed;
    }

    private boolean read(BrokerGroupClient client) {
        var bindings = client.transport().subscriberBindings();
        if (bindings.isPresent() && !bindings.get().equals(lastSeen.put(client, bindings.get()))) {
            differences.clear();
        }
        return bindings.isPresent();
    }

    /** Empty if the missing bindings cannot be determined now. */
    private Optional<MissingBindings> missingBindings(
            BrokerGroupClient client, List<BrokerGroupClient> clients, List<BrokerGroupClient> read) {
        var logged = client.transport().loggedMissingBindings();
        if (logged.isEmpty() && !lastSeen.keySet().containsAll(clients)) {
            return Optional.empty();
        }
        var missing = new HashSet<SubscriberBinding>();
        for (var other : clients) {
            var missingHere = missingFrom(client, other);
            missing.addAll(missingHere);
            String name = other.group().name();
            if (logged.isPresent() && read.contains(other)) {
                client.transport().logMissingBindings(name, missingHere);
            } else if (logged.isPresent()) {
                missing.addAll(notBoundOn(client, logged.get().getOrDefault(name, Set.of())));
            }
        }
        return Optional.of(new MissingBindings(missing));
    }

    private Set<SubscriberBinding> missingFrom(BrokerGroupClient client, BrokerGroupClient other) {
        return differences
                .computeIfAbsent(
                        List.of(client, other), pair -> notBoundOn(client, lastSeen.getOrDefault(other, Set.of())))
                .stream()
                .filter(it -> other.transport().mayHaveQueue(it.queue()))
                .collect(Collectors.toSet());
    }

    private Set<SubscriberBinding> notBoundOn(BrokerGroupClient client, Set<SubscriberBinding> bindings) {
        var own = lastSeen.getOrDefault(client, Set.of());
        var unmatched =
                bindings.stream().filter(it -> !own.contains(it)).collect(Collectors.toCollection(HashSet::new));
        if (!unmatched.isEmpty()) {
            var substitutes = own.stream().map(BindingComparison::inAnyZone).collect(Collectors.toSet());
            unmatched.removeIf(it -> substitutes.contains(inAnyZone(it)));
        }
        return unmatched;
    }

    /** Isolated units each have a queue of the same name, and one stands in for another. */
    private static SubscriberBinding inAnyZone(SubscriberBinding binding) {
        return new SubscriberBinding(binding.queue(), "", binding.binding());
    }
}
