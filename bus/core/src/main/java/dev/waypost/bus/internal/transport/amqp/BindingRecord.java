package dev.waypost.bus.internal.transport.amqp;

import dev.waypost.bus.internal.transport.QueueSpec.Binding;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A queue's bindings as text: a heading, and a line for each binding. No name can hold a tab or a line break.
 *
 * @param zone the only zone that the queue is consumed from; empty for all
 */
record BindingRecord(String zone, String label, Set<Binding> bindings) {
    /** Skips lines that it does not understand. */
    static BindingRecord parse(String text) {
        var bindings = text.lines()
                .skip(1)
                .map(line -> line.split("\t", -1))
                .filter(fields -> fields.length == 4)
                .map(fields -> new Binding(
                        fields[0],
                        fields[1],
                        fields[2].isEmpty() ? List.of() : List.of(fields[2].split(",", -1)),
                        Boolean.parseBoolean(fields[3])))
                .collect(Collectors.toSet());
        String[] heading = (text.lines().findFirst().orElse("") + "\t").split("\t", -1);
        return new BindingRecord(heading[0], heading[1], bindings);
    }

    String text() {
        return bindings.stream()
                .map(it -> String.join(
                        "\t", it.exchange(), it.pattern(), String.join(",", it.tags()), String.valueOf(it.allTags())))
                .sorted()
                .collect(Collectors.joining("\n", zone + "\t" + label + "\n", ""));
    }
}
