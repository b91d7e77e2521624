package dev.waypost.http.route;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.http.json.BadInput;
import dev.waypost.http.json.Json;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Ends a request with {@code {"error", "reason"}}. Statuses and error words are RabbitMQ's where it has them. */
public final class HttpError extends RuntimeException {
    private static final String REFUSED = "not_authorised";

    private final int status;
    private final String error;
    private final ObjectNode details = Json.object();

    public HttpError(int status, String error, String reason) {
        super(reason, null, false, false);
        this.status = status;
        this.error = error;
    }

    public static HttpError badRequest(String reason) {
        return new HttpError(400, "bad_request", reason);
    }

    /** For a user who is logged in, but may not do this. */
    public static HttpError refused(String reason) {
        return new HttpError(401, REFUSED, reason);
    }

    public static HttpError notFound(String reason) {
        return new HttpError(404, "Object Not Found", reason);
    }

    public static HttpError unavailable(String reason) {
        return new HttpError(503, "unavailable", reason);
    }

    /** Not 503, after which some clients and proxies repeat any request. */
    public static HttpError outcomeUnknown(String cause) {
        return new HttpError(502, "outcome_unknown", cause + ", so this may or may not have been done");
    }

    /** Maps an exception to its HTTP error; null if it is the server's fault and not the request's. */
    public static @Nullable HttpError of(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return of(failure.getCause());
        }
        if (failure instanceof BadInput bad) {
            return badRequest(String.valueOf(bad.getMessage()));
        }
        if (failure instanceof Refusal refusal) {
            return of(refusal);
        }
        if (failure instanceof RejectedExecutionException) {
            return unavailable("the broker is stopping");
        }
        return failure instanceof HttpError error ? error : null;
    }

    private static HttpError of(Refusal refusal) {
        String reason = refusal.plainText();
        return switch (refusal.code()) {
            case ACCESS_REFUSED -> refused(reason);
            case NOT_FOUND -> notFound(reason);
            case CONNECTION_FORCED, RESOURCE_ERROR, INTERNAL_ERROR -> unavailable(reason);
            default -> badRequest(reason);
        };
    }

    public int status() {
        return status;
    }

    public String error() {
        return error;
    }

    /** Adds a field to the reply. */
    public HttpError with(String field, JsonNode value) {
        details.set(field, value);
        return this;
    }

    public boolean isRefusal() {
        return error.equals(REFUSED);
    }

    public Reply reply() {
        return Reply.json(
                status,
                Json.object().put("error", error).put("reason", getMessage()).setAll(details));
    }
}
