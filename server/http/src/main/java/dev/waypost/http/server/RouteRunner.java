package dev.waypost.http.server;

import dev.waypost.http.route.Reply;
import java.util.concurrent.CompletableFuture;

/** Authorizes and handles requests, on this node or on another. Callable from any thread; it does not block. */
public interface RouteRunner {
    /** Sets the call's caller and findings. Called before the body is read, unless anyone may call the route. */
    CompletableFuture<Void> authorize(RouteCall call);

    /** The reply is serialized, unless it is streamed. */
    CompletableFuture<Reply> handle(RouteCall call);
}
