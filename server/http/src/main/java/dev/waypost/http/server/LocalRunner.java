package dev.waypost.http.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.http.route.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Authorizes and handles requests on this node's workers. */
public record LocalRunner(Authorizer authorizer, Executor workers) implements RouteRunner {
    @Override
    public CompletableFuture<Void> authorize(RouteCall call) {
        return completedFuture(call)
                .thenComposeAsync(same -> authorizer.authorize(call.route(), call), workers)
                .thenCompose(caller -> {
                    call.setCaller(caller);
                    return call.route().precheck().check(call);
                })
                .thenAccept(call::setFindings);
    }

    @Override
    public CompletableFuture<Reply> handle(RouteCall call) {
        return call.run(workers);
    }
}
