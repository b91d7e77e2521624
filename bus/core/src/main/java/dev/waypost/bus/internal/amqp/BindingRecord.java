package dev.waypost.bus.internal.amqp;

import dev.waypost.bus.internal.transport.QueuePlan.Binding;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Some bindings as text: a heading, and a line for each. No name can hold a tab or a line's end.
 *
 * @param zone the only zone that they are consumed from; empty for all
 */
record BindingRecord(String zone, String label, Set<Binding> bindings) {
    /** Passes over what it does not understand. */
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
