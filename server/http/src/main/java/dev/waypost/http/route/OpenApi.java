package dev.waypost.http.route;

import static dev.waypost.http.route.AccessLevel.ANYONE;
import static dev.waypost.http.route.AccessLevel.USER;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.Version;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Generates the OpenAPI 3.1 reference from the route table, so that it lists exactly what is served. */
public final class OpenApi {
    private static final String JSON = "application/json";

    private OpenApi() {}

    /** The routes, and one more that describes them all. */
    public static List<HttpRoute> withReference(List<HttpRoute> routes) {
        List<HttpRoute> all = new ArrayList<>(routes);
        AtomicReference<byte @Nullable []> made = new AtomicReference<>();
        all.add(HttpRoute.get("/api/openapi.json", ANYONE, "This reference")
                .with(HttpRoute.Trait.ON_NODE)
                .to(call -> completedFuture(Reply.bytes(
                        JSON,
                        requireNonNull(
                                made.updateAndGet(known -> known == null ? Json.bytes(document(all)) : known))))));
        return Collections.unmodifiableList(all);
    }

    private static ObjectNode document(List<HttpRoute> routes) {
        ObjectNode document = Json.object().put("openapi", "3.1.0");
        document.putObject("info").put("title", "Waypost").put("version", Version.CURRENT);
        document.putArray("security").addObject().putArray("basic");
        ObjectNode components = document.putObject("components");
        components
                .putObject("securitySchemes")
                .putObject("basic")
                .put("type", "http")
                .put("scheme", "basic");
        ObjectNode error = components.putObject("responses").putObject("error").put("description", "An error");
        List<ApiField<?>> fields =
                List.of(errorField("error", "The kind of error"), errorField("reason", "What was wrong"));
        error.set("content", content(JSON, ApiField.schemaOf(fields)));
        ObjectNode paths = document.putObject("paths");
        for (HttpRoute route : routes) {
            paths.withObjectProperty(route.path()).set(route.method().toLowerCase(Locale.ROOT), operation(route));
        }
        return document;
    }

    private static ApiField<?> errorField(String name, String description) {
        return ApiField.of(name, "string", description, (value, place) -> value).required();
    }

    private static ObjectNode operation(HttpRoute route) {
        ObjectNode operation =
                Json.object().put("summary", route.summary()).put("description", describe(route.access()));
        operation
                .putArray("tags")
                .add(route.path().startsWith("/api/") ? route.path().split("/", -1)[2] : "other");
        if (route.access() == ANYONE) {
            operation.putArray("security");
        }
        ArrayNode parameters = operation.putArray("parameters");
        route.pathParameters()
                .forEach(name -> parameters.add(parameter(
                        "path", ApiField.shortText(name, "Percent-encoded").required())));
        route.query().forEach(field -> parameters.add(parameter("query", field)));
        if (route.rawBody() != null) {
            operation
                    .putObject("requestBody")
                    .put("description", route.rawBody())
                    .set("content", content("*/*", Json.object()));
        } else if (!route.json().isEmpty()) {
            operation
                    .putObject("requestBody")
                    .put("required", route.json().stream().anyMatch(ApiField::isRequired))
                    .set("content", content(JSON, ApiField.schemaOf(route.json())));
        }
        ObjectNode responses = operation.putObject("responses");
        ObjectNode success = responses.putObject("2XX").put("description", "Success");
        if (route.method().equals("GET") || route.method().equals("POST")) {
            success.set("content", content(route.produces(), Json.object()));
        }
        responses.putObject("default").put("$ref", "#/components/responses/error");
        return operation;
    }

    private static String describe(AccessLevel access) {
        return switch (access) {
            case ANYONE -> "Needs no login.";
            case USER -> "Needs a login, but no tag.";
            default -> "Needs the tag " + String.join(" or ", access.tags()) + ".";
        };
    }

    private static ObjectNode parameter(String where, ApiField<?> field) {
        ObjectNode schema = field.schema().deepCopy();
        ObjectNode parameter =
                Json.object().put("name", field.name()).put("in", where).put("required", field.isRequired());
        parameter.set("description", schema.remove("description"));
        return parameter.set("schema", schema);
    }

    private static ObjectNode content(String type, ObjectNode schema) {
        ObjectNode content = Json.object();
        content.putObject(type).set("schema", schema);
        return content;
    }
}
