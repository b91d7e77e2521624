package dev.waypost.engine.simulation;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.message.Message;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The model's queues and bindings. */
final class ModelTopology {
    static final String FANOUT = "amq.fanout";
    static final String TOPIC = "amq.topic";

    /** Each binding key that clients use, with the routing keys that it matches. */
    static final NavigableMap<String, List<String>> PATTERNS = new TreeMap<>(Map.of(
            "#", List.of("eu", "eu.paid", "us.paid"),
            "eu.#", List.of("eu", "eu.paid"),
            "*.paid", List.of("eu.paid", "us.paid")));

    final Set<SimulationQueue> queues = EnumSet.noneOf(SimulationQueue.class);
    final Set<Binding> bindings = new LinkedHashSet<>();

    static SimulationQueue queueOf(Binding binding) {
        return SimulationQueue.valueOf(binding.destination().name());
    }

    void delete(SimulationQueue queue) {
        queues.remove(queue);
        bindings.removeIf(binding -> queueOf(binding) == queue);
    }

    List<SimulationQueue> targetsOf(Message message) {
        if (message.exchange().isEmpty()) {
            return Stream.of(SimulationQueue.valueOf(message.routingKey()))
                    .filter(queues::contains)
                    .toList();
        }
        return bindings.stream()
                .filter(binding -> binding.source().equals(message.exchange()))
                .filter(binding -> binding.source().equals(FANOUT)
                        || PATTERNS.get(binding.key()).contains(message.routingKey()))
                .map(ModelTopology::queueOf)
                .distinct()
                .toList();
    }
}
