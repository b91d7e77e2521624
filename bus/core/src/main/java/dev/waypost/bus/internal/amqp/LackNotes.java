package dev.waypost.bus.internal.amqp;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.waypost.bus.internal.transport.Interest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Records on a broker group which bindings of other broker groups it is missing, for one thread. It has the format of a
 * {@link Roster}, with records labelled {@code GROUP/QUEUE}.
 */
final class LackNotes {
    private static final String QUEUE = "waypost.bus.lacking";

    private final Roster roster;
    private final Sender messages;
    private Set<Interest> labelled = Set.of();
    private Map<String, Set<Interest>> byGroup = Map.of();

    LackNotes(Link link, Sender messages) {
        this.roster = new Roster(link, QUEUE);
        this.messages = messages;
    }

    Optional<Map<String, Set<Interest>>> read() {
        return roster.interests().map(found -> {
            if (!found.equals(labelled)) {
                byGroup = new HashMap<>();
                found.forEach(this::file);
            }
            labelled = found;
            return byGroup;
        });
    }

    private void file(Interest note) {
        String[] label = note.queue().split("/", 2);
        if (label.length == 2) {
            byGroup.computeIfAbsent(label[0], group -> new HashSet<>())
                    .add(new Interest(label[1], note.zone(), note.binding()));
        }
    }

    /** Appends what has changed since the last read. If that fails, the next call finds the same change. */
    void note(String otherGroup, Set<Interest> lack) {
        var noted = byGroup.getOrDefault(otherGroup, Set.of());
        if (noted.equals(lack)) {
            return;
        }
        var before = byQueue(noted);
        var after = byQueue(lack);
        before.keySet().forEach(queue -> after.putIfAbsent(queue, Set.of()));
        var texts = after.entrySet().stream()
                .filter(it -> !it.getValue().equals(before.get(it.getKey())))
                .map(it -> text(otherGroup + "/" + it.getKey(), it.getValue()))
                .toArray(String[]::new);
        Register.append(messages, QUEUE, texts);
    }

    private static Map<String, Set<Interest>> byQueue(Set<Interest> interests) {
        return interests.stream().collect(groupingBy(Interest::queue, HashMap::new, toSet()));
    }

    /** All bindings of one queue have the same zone. */
    private static String text(String label, Set<Interest> ofOneQueue) {
        String zone = ofOneQueue.stream().map(Interest::zone).findAny().orElse("");
        return new BindingRecord(
                        zone, label, ofOneQueue.stream().map(Interest::binding).collect(toSet()))
                .text();
    }
}
