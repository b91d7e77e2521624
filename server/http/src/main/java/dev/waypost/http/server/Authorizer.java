package dev.waypost.http.server;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import java.util.concurrent.CompletableFuture;

/** Decides whether a request may reach its route, before its body is read. */
public interface Authorizer {
    /** For a server whose routes {@code ANYONE} may call. */
    Authorizer NO_LOGIN = (route, call) -> failedFuture(HttpError.refused("this port has no login"));

    /** Not called for a route that anyone may call. Fails with an {@link HttpError} if the request is refused. */
    CompletableFuture<Caller> authorize(HttpRoute route, ApiCall call);
}
