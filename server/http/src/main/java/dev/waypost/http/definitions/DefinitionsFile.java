package dev.waypost.http.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.JsonInput;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the sections of a definitions file, so that each error names the entry that has it. */
final class DefinitionsFile {
    static final ApiField<String> NAME = ApiField.shortText("name", "").required();
    static final ApiField<String> VHOST = ApiField.shortText("vhost", "").required();

    private static final List<String> SECTIONS =
            List.of("users", "vhosts", "permissions", "policies", "queues", "exchanges", "bindings", "webhooks");
    private static final List<String> UNSUPPORTED_SECTIONS =
            List.of("topic_permissions", "parameters", "global_parameters");
    /** Top-level fields that describe the export itself, or its single virtual host. */
    private static final Pattern PREAMBLE =
            Pattern.compile("(rabbit|rabbitmq|product|original)_.*|explanation|metadata|description|limits");

    static final List<ApiField<?>> FIELDS =
            SECTIONS.stream().<ApiField<?>>map(DefinitionsFile::section).toList();

    static final String HOST_NAME = "original_vhost_name";

    /** Of two entries for one resource, RabbitMQ keeps the first in these sections, and the last in the others. */
    private static final Set<String> FIRST_WINS = Set.of("exchanges", "queues", "bindings");

    private final JsonInput root;
    private final @Nullable String onlyHost;
    private final ImportWarnings warnings;
    private final Set<String> namedHosts = new HashSet<>();

    DefinitionsFile(JsonNode json, @Nullable String onlyHost, ImportWarnings warnings) {
        this.root = JsonInput.of(json, "");
        this.onlyHost = onlyHost != null ? onlyHost : root.find(ApiField.shortText(HOST_NAME, ""));
        this.warnings = warnings;
        List<String> unknown = json.propertyStream()
                .map(Map.Entry::getKey)
                .filter(name -> !isKnown(name))
                .toList();
        if (json.isMissingNode() || (!json.isEmpty() && unknown.size() == json.size())) {
            throw new BadInput("these are not definitions: they have none of " + String.join(", ", SECTIONS));
        }
        unknown.forEach(name -> warnings.add("The section '%s' is not known, and is left out.", name));
    }

    private static boolean isKnown(String section) {
        return SECTIONS.contains(section)
                || UNSUPPORTED_SECTIONS.contains(section)
                || PREAMBLE.matcher(section).matches();
    }

    JsonInput root() {
        return root;
    }

    /** Null unless the file is imported into one virtual host. */
    @Nullable
    String onlyHost() {
        return onlyHost;
    }

    List<JsonInput> entries(String section) {
        return root.get(section(section));
    }

    /**
     * Passes each entry of a section to the reader, without duplicates.
     *
     * @param identity the fields that identify an entry's resource
     * @param others the names of the other fields that an entry may have
     */
    void read(String section, List<ApiField<?>> identity, Stream<String> others, Consumer<JsonInput> reader) {
        Set<String> known =
                Stream.concat(identity.stream().map(ApiField::name), others).collect(Collectors.toSet());
        for (JsonInput entry : distinct(section, identity)) {
            try {
                if (Stream.of("name", "user", "vhost")
                        .anyMatch(field -> "".equals(entry.raw().path(field).textValue()))) {
                    warnings.leaveOut(entry.place(), "a name in it is empty");
                } else {
                    reader.accept(entry);
                }
            } catch (BadInput.TooLarge beyondLimit) {
                warnings.leaveOut(entry.place(), beyondLimit.getMessage());
            } catch (Refusal refusal) {
                String reason = refusal.plainText();
                // For example a pattern that is valid PCRE, but uses recursion.
                if (!reason.endsWith(" is not supported")) {
                    throw BadInput.at(entry.place(), "is wrong: " + reason);
                }
                warnings.leaveOut(entry.place(), reason);
            }
            entry.raw().fieldNames().forEachRemaining(name -> {
                if (!known.contains(name)) {
                    warnings.addRepeated("The field '%s' is not known, and is left out".formatted(name), entry.place());
                }
            });
        }
    }

    private Collection<JsonInput> distinct(String section, List<ApiField<?>> identity) {
        boolean firstWins = FIRST_WINS.contains(section);
        Map<List<JsonNode>, JsonInput> chosen = new LinkedHashMap<>();
        for (JsonInput entry : entries(section)) {
            List<JsonNode> key = identity.stream()
                    .map(field -> entry.raw().path(field.name()))
                    .toList();
            chosen.merge(key, entry, (first, later) -> firstWins ? prefer(first, later) : prefer(later, first));
        }
        return chosen.values();
    }

    private JsonInput prefer(JsonInput entry, JsonInput other) {
        if (!entry.raw().equals(other.raw())) {
            warnings.leaveOut(other.place(), "'%s' defines the same thing".formatted(entry.place()));
        }
        return entry;
    }

    String hostOf(JsonInput entry) {
        if (onlyHost == null) {
            if (!entry.has(VHOST)) {
                throw entry.invalid(VHOST, "is required, unless the file is imported into one vhost");
            }
            return entry.get(VHOST);
        }
        // Older exports of one virtual host name it in their policies, and may be imported under another name.
        if (entry.has(VHOST)) {
            namedHosts.add(entry.get(VHOST));
        }
        if (namedHosts.size() > 1) {
            throw entry.invalid(VHOST, "is a second virtual host, so the file cannot be imported into one");
        }
        return onlyHost;
    }

    static Stream<String> fieldNames(List<ApiField<?>> fields, String... more) {
        return Stream.concat(fields.stream().map(ApiField::name), Stream.of(more));
    }

    private static ApiField<List<JsonInput>> section(String name) {
        return ApiField.object(name, "As RabbitMQ exports them")
                .list(Integer.MAX_VALUE)
                .orElse(List.of());
    }
}
