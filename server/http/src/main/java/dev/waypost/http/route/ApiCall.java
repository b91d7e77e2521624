package dev.waypost.http.route;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.engine.api.fact.Actor;
import dev.waypost.http.json.JsonInput;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An HTTP request as a handler sees it, once its user is authorized and its body has arrived. */
public interface ApiCall {
    /** Random, and the same if the request is sent to a second leader because the first was lost. */
    String id();

    /** Throws on a route that {@link AccessLevel#ANYONE} may call. */
    Caller caller();

    InetSocketAddress remoteAddress();

    /** The decoded value of {@code {name}} in the route's path, at most 255 bytes. */
    String path(String name);

    default String virtualHost() {
        return path("vhost");
    }

    /** What the route's {@link HttpRoute.Precheck} has returned. */
    JsonNode findings();

    JsonInput query();

    /** The body, which must be a JSON object. An empty body counts as an empty object. */
    JsonInput json();

    byte[] body();

    /**
     * Counts the request as at least this much work memory until its handler has completed, for a handler that cannot
     * be stopped halfway. Throws 413 if that can never fit, and 503 if it does not fit now.
     */
    void reserveMemory(long bytes);

    /** By name, in any letter case. The values of a repeated header are joined by commas. */
    Map<String, String> headers();

    /** Completes if the client disconnects before the whole reply has been written. */
    CompletableFuture<Void> disconnected();

    /** Adds to the line that the audit log gets if this call succeeds. Users' text is safe here; secrets are not. */
    void audit(String detail);

    /** The caller, as a message's history names them. */
    default Actor actor() {
        return new Actor(caller().name(), "HTTP API (" + remoteAddress().getHostString() + ")", "");
    }
}
