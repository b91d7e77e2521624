package dev.waypost.http.resource;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.access.Permission;
import dev.waypost.engine.api.admin.AdminApi;
import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.JsonInput;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A virtual host as a request or a definitions file gives it. A null field was not given, and stays unchanged. */
public record VhostDefinition(
        String name,
        @Nullable String description,
        @Nullable List<String> tags,
        @Nullable String queueType) {
    private static final ApiField<String> DESCRIPTION = ApiField.text("description", 4096, "Any text");
    private static final ApiField<List<String>> TAGS =
            ApiField.of("tags", "string", "Separated by commas, or an array", UserDefinition::readTags);
    private static final ApiField<String> QUEUE_TYPE = ApiField.choice(
            "default_queue_type",
            List.of("classic", "quorum", "stream", "undefined", "", "rabbit_classic_queue", "rabbit_quorum_queue"),
            "Of durable queues that are declared without x-queue-type: classic or quorum");
    private static final ApiField<JsonInput> METADATA =
            ApiField.object("metadata", "May hold the other fields instead");

    public static final List<ApiField<?>> FIELDS = List.of(DESCRIPTION, TAGS, QUEUE_TYPE, METADATA);

    public static VhostDefinition read(String name, JsonInput given) {
        return new VhostDefinition(name, find(DESCRIPTION, given), find(TAGS, given), find(QUEUE_TYPE, given));
    }

    public static ObjectNode metadata(HostView host) {
        HostMetadata profile = host.metadata();
        return Json.object()
                .put("description", profile.description())
                .put("default_queue_type", profile.quorumByDefault() ? "quorum" : "classic")
                .set("tags", Json.texts(profile.tags()));
    }

    public boolean asksForStreams() {
        return "stream".equals(queueType);
    }

    /** Returns whether the host is new. Its creator then gets full permissions in it, as in RabbitMQ. */
    public boolean save(AdminApi admin, @Nullable String creator) {
        boolean isNew = admin.hosts().create(name);
        if (isNew && creator != null && admin.accounts().findUser(creator) != null) {
            admin.accounts().grant(Permission.full(creator, name));
        }
        HostMetadata present = admin.views().host(name).metadata();
        HostMetadata wanted = new HostMetadata(
                requireNonNullElse(description, present.description()),
                requireNonNullElse(tags, present.tags()),
                queueType == null ? present.quorumByDefault() : queueType.contains("quorum"));
        if (!wanted.equals(present)) {
            admin.hosts().setMetadata(name, wanted);
        }
        return isNew;
    }

    /** Some versions of RabbitMQ put a field at the top level, and others in the metadata. */
    private static <T> @Nullable T find(ApiField<T> field, JsonInput given) {
        return given.has(field) || !given.has(METADATA)
                ? given.find(field)
                : given.get(METADATA).find(field);
    }
}
