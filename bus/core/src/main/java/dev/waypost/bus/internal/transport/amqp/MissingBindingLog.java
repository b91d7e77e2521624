package dev.waypost.bus.internal.transport.amqp;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.waypost.bus.internal.transport.SubscriberBinding;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Records on a broker group which bindings of other broker groups it is missing, for one thread. It has the format of a
 * {@link SubscriberDirectory}, with records labelled {@code GROUP/QUEUE}.
 */
final class MissingBindingLog {
    private static final String QUEUE = "waypost.bus.lacking";

    private final SubscriberDirectory directory;
    private final ConfirmingSender messages;
    private Set<SubscriberBinding> labelled = Set.of();
    private Map<String, Set<SubscriberBinding>> byGroup = Map.of();

    MissingBindingLog(BrokerConnection connection, ConfirmingSender messages) {
        this.directory = new SubscriberDirectory(connection, QUEUE);
        this.messages = messages;
    }

    Optional<Map<String, Set<SubscriberBinding>>> read() {
        return directory.bindings().map(found -> {
            if (!found.equals(labelled)) {
                byGroup = new HashMap<>();
                found.forEach(this::index);
            }
            labelled = found;
            return byGroup;
        });
    }

    private void index(SubscriberBinding entry) {
        String[] label = entry.queue().split("/", 2);
        if (label.length == 2) {
            byGroup.computeIfAbsent(label[0], group -> new HashSet<>())
                    .add(new SubscriberBinding(label[1], entry.zone(), entry.binding()));
        }
    }

    /** Appends what has changed since the last read. If that fails, the next call finds the same change. */
    void write(String otherGroup, Set<SubscriberBinding> missing) {
        var logged = byGroup.getOrDefault(otherGroup, Set.of());
        if (logged.equals(missing)) {
            return;
        }
        var before = byQueue(logged);
        var after = byQueue(missing);
        before.keySet().forEach(queue -> after.putIfAbsent(queue, Set.of()));
        var texts = after.entrySet().stream()
                .filter(it -> !it.getValue().equals(before.get(it.getKey())))
                .map(it -> text(otherGroup + "/" + it.getKey(), it.getValue()))
                .toArray(String[]::new);
        RecordQueue.append(messages, QUEUE, texts);
    }

    private static Map<String, Set<SubscriberBinding>> byQueue(Set<SubscriberBinding> bindings) {
        return bindings.stream().collect(groupingBy(SubscriberBinding::queue, HashMap::new, toSet()));
    }

    /** All bindings of one queue have the same zone. */
    private static String text(String label, Set<SubscriberBinding> ofOneQueue) {
        String zone = ofOneQueue.stream().map(SubscriberBinding::zone).findAny().orElse("");
        return new BindingRecord(
                        zone,
                        label,
                        ofOneQueue.stream().map(SubscriberBinding::binding).collect(toSet()))
                .text();
    }
}
