package dev.waypost.http.route;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.Json;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the route table, from which both the server and the OpenAPI reference are made.
 *
 * <pre>{@code
 * HttpRoute.post("/api/things/{vhost}/{name}", MANAGEMENT, "Makes a thing").query(LIMIT).json(SIZE).to(this::make)
 * }</pre>
 *
 * <p>Before the handler runs, the server has checked the login, the tags, the virtual host, the size of the body, and
 * that the query and the JSON have no field that is not declared here.
 */
public record HttpRoute(
        String method,
        String path,
        AccessLevel access,
        String summary,
        List<ApiField<?>> query,
        List<ApiField<?>> json,
        @Nullable String rawBody,
        @Nullable Integer maxBodyBytes,
        String produces,
        Set<Trait> traits,
        Precheck precheck,
        Handler handler) {

    /** A parameter of this name takes the rest of the path, slashes included. */
    public static final String REST = "rest";

    /** Some clients send a body even to routes that take none. */
    private static final int MAX_UNUSED_BODY_BYTES = 8192;

    private static final Pattern PARAMETER = Pattern.compile("\\{(\\w+)}");

    /** Runs on one of a few workers, so it must not block. {@link HttpError#of} maps its exceptions to statuses. */
    public interface Handler {
        CompletableFuture<Reply> handle(ApiCall call);
    }

    /**
     * Runs on the leader once the login has been checked, and before the body is read. It may refuse the request, and
     * gives an {@link Trait#ON_NODE} handler the {@link ApiCall#findings} that it needs of the leader's state.
     */
    public interface Precheck {
        CompletableFuture<JsonNode> check(ApiCall call);
    }

    public enum Trait {
        /** Unknown parameters and fields are ignored, because RabbitMQ's clients send many. */
        LENIENT,
        /** Not in the audit log although it is not a GET: it moves messages, or changes nothing. */
        UNAUDITED,
        /** In the audit log although it is a GET. */
        AUDITED,
        /** It may be called for a {@code {vhost}} in which the user has no permissions: the handler filters. */
        ANY_VHOST,
        /** As {@link #ANY_VHOST}, for administrators only. Implied on a route that only they may call. */
        ANY_VHOST_FOR_ADMINISTRATORS,
        /** The {@code {vhost}} need not exist: the handler sees to that. */
        MISSING_VHOST,
        /** If the leader is lost before it answers, the next may be asked again. Implied for a GET or a PUT. */
        IDEMPOTENT,
        /**
         * In a cluster it runs on the node that was asked. The leader only checks the login, and runs the
         * {@link Precheck}.
         */
        ON_NODE,
        /** A health check, which does not wait for an election. */
        PROBE
    }

    public static Builder get(String path, AccessLevel access, String summary) {
        return new Builder("GET", path, access, summary);
    }

    public static Builder post(String path, AccessLevel access, String summary) {
        return new Builder("POST", path, access, summary);
    }

    public static Builder put(String path, AccessLevel access, String summary) {
        return new Builder("PUT", path, access, summary);
    }

    public static Builder delete(String path, AccessLevel access, String summary) {
        return new Builder("DELETE", path, access, summary);
    }

    public List<String> pathParameters() {
        return PARAMETER.matcher(path).results().map(found -> found.group(1)).toList();
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public int bodyLimit(int maxRequestBytes) {
        return requireNonNullElse(
                maxBodyBytes, rawBody == null && json.isEmpty() ? MAX_UNUSED_BODY_BYTES : maxRequestBytes);
    }

    public boolean isIdempotent() {
        return method.equals("GET") || method.equals("PUT") || is(Trait.IDEMPOTENT);
    }

    public boolean isAudited() {
        return method.equals("GET") ? is(Trait.AUDITED) : !is(Trait.UNAUDITED);
    }

    @Override
    public String toString() {
        return method + " " + path;
    }

    public static final class Builder {
        private final String method;
        private final String path;
        private final AccessLevel access;
        private final String summary;
        private final List<ApiField<?>> query = new ArrayList<>();
        private final List<ApiField<?>> json = new ArrayList<>();
        private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
        private @Nullable String rawBody;
        private @Nullable Integer maxBodyBytes;
        private String produces = "application/json";
        private Precheck precheck = call -> CompletableFuture.completedFuture(Json.object());

        private Builder(String method, String path, AccessLevel access, String summary) {
            this.method = method;
            this.path = path;
            this.access = access;
            this.summary = summary;
        }

        public Builder query(ApiField<?>... parameters) {
            return query(List.of(parameters));
        }

        public Builder query(List<ApiField<?>> parameters) {
            query.addAll(parameters);
            return this;
        }

        /** The body is a JSON object with these fields. */
        public Builder json(ApiField<?>... fields) {
            return json(List.of(fields));
        }

        public Builder json(List<ApiField<?>> fields) {
            json.addAll(fields);
            return this;
        }

        /** The body is any bytes. */
        public Builder rawBody(String description) {
            rawBody = description;
            return this;
        }

        /** Replaces max-request-size for this route. */
        public Builder maxBody(int bytes) {
            maxBodyBytes = bytes;
            return this;
        }

        /** The content type for the OpenAPI reference, if it is not JSON. */
        public Builder produces(String contentType) {
            produces = contentType;
            return this;
        }

        public Builder precheck(Precheck check) {
            precheck = check;
            return this;
        }

        public Builder with(Trait... more) {
            traits.addAll(List.of(more));
            return this;
        }

        public HttpRoute to(Handler handler) {
            return new HttpRoute(
                    method,
                    path,
                    access,
                    summary,
                    List.copyOf(query),
                    List.copyOf(json),
                    rawBody,
                    maxBodyBytes,
                    produces,
                    Set.copyOf(traits),
                    precheck,
                    handler);
        }
    }
}
