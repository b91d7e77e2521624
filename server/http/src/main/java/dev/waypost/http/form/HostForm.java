package dev.waypost.http.form;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.access.Permission;
import dev.waypost.engine.admin.Office;
import dev.waypost.engine.topology.HostProfile;
import dev.waypost.engine.view.HostView;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A virtual host as a request or a definitions file gives it. A null field was not given, and stays unchanged. */
public record HostForm(
        String name,
        @Nullable String description,
        @Nullable List<String> tags,
        @Nullable String queueType) {
    private static final Field<String> DESCRIPTION = Field.text("description", 4096, "Any text");
    private static final Field<List<String>> TAGS =
            Field.of("tags", "string", "Separated by commas, or an array", UserForm::readTags);
    private static final Field<String> QUEUE_TYPE = Field.choice(
            "default_queue_type",
            List.of("classic", "quorum", "stream", "undefined", "", "rabbit_classic_queue", "rabbit_quorum_queue"),
            "Of durable queues that are declared without x-queue-type: classic or quorum");
    private static final Field<Input> METADATA = Field.object("metadata", "May hold the other fields instead");

    public static final List<Field<?>> FIELDS = List.of(DESCRIPTION, TAGS, QUEUE_TYPE, METADATA);

    public static HostForm read(String name, Input given) {
        return new HostForm(name, find(DESCRIPTION, given), find(TAGS, given), find(QUEUE_TYPE, given));
    }

    public static ObjectNode metadata(HostView host) {
        HostProfile profile = host.profile();
        return Json.object()
                .put("description", profile.description())
                .put("default_queue_type", profile.quorumByDefault() ? "quorum" : "classic")
                .set("tags", Json.texts(profile.tags()));
    }

    public boolean asksForStreams() {
        return "stream".equals(queueType);
    }

    /** Returns whether the host is new. Its creator then gets full permissions in it, as in RabbitMQ. */
    public boolean saveIn(Office office, @Nullable String creator) {
        boolean isNew = office.hosts().create(name);
        if (isNew && creator != null && office.accounts().findUser(creator) != null) {
            office.accounts().grant(Permission.full(creator, name));
        }
        HostProfile present = office.views().host(name).profile();
        HostProfile wanted = new HostProfile(
                requireNonNullElse(description, present.description()),
                requireNonNullElse(tags, present.tags()),
                queueType == null ? present.quorumByDefault() : queueType.contains("quorum"));
        if (!wanted.equals(present)) {
            office.hosts().setProfile(name, wanted);
        }
        return isNew;
    }

    /** Some versions of RabbitMQ put a field at the top level, and others in the metadata. */
    private static <T> @Nullable T find(Field<T> field, Input given) {
        return given.has(field) || !given.has(METADATA)
                ? given.find(field)
                : given.get(METADATA).find(field);
    }
}
