package dev.waypost.http.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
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
    static final Field<String> NAME = Field.shortText("name", "").required();
    static final Field<String> VHOST = Field.shortText("vhost", "").required();

    private static final List<String> SECTIONS =
            List.of("users", "vhosts", "permissions", "policies", "queues", "exchanges", "bindings", "webhooks");
    private static final List<String> FOREIGN_SECTIONS =
            List.of("topic_permissions", "parameters", "global_parameters");
    /** Top-level fields that describe the export itself, or its single virtual host. */
    private static final Pattern PREAMBLE =
            Pattern.compile("(rabbit|rabbitmq|product|original)_.*|explanation|metadata|description|limits");

    static final List<Field<?>> FIELDS =
            SECTIONS.stream().<Field<?>>map(DefinitionsFile::section).toList();

    static final String HOST_NAME = "original_vhost_name";

    /** Which of two entries for one resource wins. RabbitMQ overwrites a user, but keeps a queue that exists. */
    enum Precedence {
        FIRST,
        LAST
    }

    private final Input root;
    private final @Nullable String onlyHost;
    private final Omissions omissions;
    private final Set<String> namedHosts = new HashSet<>();

    DefinitionsFile(JsonNode json, @Nullable String onlyHost, Omissions omissions) {
        this.root = Input.of(json, "");
        this.onlyHost = onlyHost != null ? onlyHost : root.find(Field.shortText(HOST_NAME, ""));
        this.omissions = omissions;
        if (json.isMissingNode()
                || (!json.isEmpty() && json.propertyStream().noneMatch(field -> isKnown(field.getKey())))) {
            throw new BadInput("these are not definitions: they have none of " + String.join(", ", SECTIONS));
        }
        json.fieldNames().forEachRemaining(name -> {
            if (!isKnown(name)) {
                omissions.add("The section '%s' is not known, and is left out.", name);
            }
        });
    }

    private static boolean isKnown(String section) {
        return SECTIONS.contains(section)
                || FOREIGN_SECTIONS.contains(section)
                || PREAMBLE.matcher(section).matches();
    }

    Input root() {
        return root;
    }

    /** Null unless the file is imported into one virtual host. */
    @Nullable
    String onlyHost() {
        return onlyHost;
    }

    List<Input> entries(String section) {
        return root.get(section(section));
    }

    /**
     * Passes each entry of a section to the reader, without duplicates.
     *
     * @param identity the fields that identify an entry's resource
     * @param others the names of the other fields that an entry may have
     */
    void read(
            String section,
            List<Field<?>> identity,
            Precedence precedence,
            Stream<String> others,
            Consumer<Input> reader) {
        Set<String> known =
                Stream.concat(identity.stream().map(Field::name), others).collect(Collectors.toSet());
        for (Input entry : distinct(section, identity, precedence)) {
            try {
                if (Stream.of("name", "user", "vhost")
                        .anyMatch(field -> "".equals(entry.raw().path(field).textValue()))) {
                    omissions.leaveOut(entry.place(), "a name in it is empty");
                } else {
                    reader.accept(entry);
                }
            } catch (BadInput.TooLarge beyondLimit) {
                omissions.leaveOut(entry.place(), beyondLimit.getMessage());
            } catch (Refusal refusal) {
                String reason = refusal.plainText();
                // For example a pattern that is valid PCRE, but uses recursion.
                if (!reason.endsWith(" is not supported")) {
                    throw BadInput.at(entry.place(), "is wrong: " + reason);
                }
                omissions.leaveOut(entry.place(), reason);
            }
            entry.raw().fieldNames().forEachRemaining(name -> {
                if (!known.contains(name)) {
                    omissions.addRepeated(
                            "The field '%s' is not known, and is left out".formatted(name), entry.place());
                }
            });
        }
    }

    private Collection<Input> distinct(String section, List<Field<?>> identity, Precedence precedence) {
        Map<List<JsonNode>, Input> chosen = new LinkedHashMap<>();
        for (Input entry : entries(section)) {
            List<JsonNode> key = identity.stream()
                    .map(field -> entry.raw().path(field.name()))
                    .toList();
            chosen.merge(
                    key,
                    entry,
                    (first, later) -> precedence == Precedence.FIRST ? prefer(first, later) : prefer(later, first));
        }
        return chosen.values();
    }

    private Input prefer(Input entry, Input other) {
        if (!entry.raw().equals(other.raw())) {
            omissions.leaveOut(other.place(), "'%s' defines the same thing".formatted(entry.place()));
        }
        return entry;
    }

    String hostOf(Input entry) {
        if (onlyHost == null) {
            if (!entry.has(VHOST)) {
                throw entry.bad(VHOST, "is required, unless the file is imported into one vhost");
            }
            return entry.get(VHOST);
        }
        // Older exports of one virtual host name it in their policies, and may be imported under another name.
        if (entry.has(VHOST)) {
            namedHosts.add(entry.get(VHOST));
        }
        if (namedHosts.size() > 1) {
            throw entry.bad(VHOST, "is a second virtual host, so the file cannot be imported into one");
        }
        return onlyHost;
    }

    static Stream<String> names(List<Field<?>> fields, String... more) {
        return Stream.concat(fields.stream().map(Field::name), Stream.of(more));
    }

    private static Field<List<Input>> section(String name) {
        return Field.object(name, "As RabbitMQ exports them")
                .list(Integer.MAX_VALUE)
                .orElse(List.of());
    }
}
