package dev.waypost.http.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.http.json.JsonInput;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says what an import skips, a sentence each. It quotes no parameter's value, since a shovel's has a password. */
final class ImportWarnings {
    private final Set<String> sentences = new LinkedHashSet<>();
    private final Map<String, List<String>> placesBySentence = new LinkedHashMap<>();

    @SuppressWarnings("AnnotateFormatMethod") // Its annotation would be a dependency.
    void add(String format, Object... names) {
        sentences.add(format.formatted(names));
    }

    void leaveOut(String place, @Nullable String reason) {
        add("'%s' is left out: %s.", place, String.valueOf(reason));
    }

    /** For a warning that may apply to thousands of entries. It is reported once, with a count. */
    void addRepeated(String sentence, String place) {
        placesBySentence.computeIfAbsent(sentence, first -> new ArrayList<>()).add(place);
    }

    List<String> sentences() {
        List<String> all = new ArrayList<>(sentences);
        placesBySentence.forEach((sentence, places) -> all.add("%s (%s%s)."
                .formatted(
                        sentence,
                        places.get(0),
                        places.size() == 1 ? "" : " and %d more".formatted(places.size() - 1))));
        return all;
    }

    void addUnsupportedSections(DefinitionsFile file) {
        for (JsonInput entry : file.entries("parameters")) {
            add(
                    "The %s parameter '%s' in vhost '%s' is left out.",
                    entry.raw().path("component").asText(),
                    entry.raw().path("name").asText(),
                    file.hostOf(entry));
        }
        for (JsonInput entry : file.entries("global_parameters")) {
            JsonNode value = entry.raw().path("value");
            String name = entry.raw().path("name").asText();
            if (!name.equals("internal_cluster_id") && !(value.isContainerNode() && value.isEmpty())) {
                add("The global parameter '%s' is left out.", name);
            }
        }
    }

    /** Some versions of RabbitMQ export these settings in the entry, and others in its metadata. */
    void addHostSettings(String host, JsonInput entry) {
        for (JsonNode settings : List.of(entry.raw(), entry.raw().path("metadata"))) {
            if (settings.path("protected_from_deletion").asBoolean()) {
                add("Vhost '%s' is not protected from deletion.", host);
            }
            if (!settings.path("limits").isEmpty()) {
                add("The limits of vhost '%s' are left out.", host);
            }
        }
    }
}
