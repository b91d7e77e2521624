package dev.waypost.http.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Takes a socket's request through its steps: authorize, read the body, handle, reply. */
final class ServerCall {
    private final WebServer.ServerContext server;
    private final Executor eventLoop;
    private final SocketResources socket;
    private final ReplyWriter writer;
    private final RouteCall call;
    private final RequestBody body;

    ServerCall(HttpRoute route, RoutingContext context, WebServer.ServerContext server) {
        HttpServerRequest request = context.request();
        Context loop = server.threads().vertx().getOrCreateContext();
        RequestHead head = new RequestHead(
                UUID.randomUUID().toString(),
                new InetSocketAddress(
                        request.remoteAddress().hostAddress(),
                        request.remoteAddress().port()),
                request.path(),
                Map.copyOf(context.pathParams()),
                context.queryParams().entries(),
                RequestHead.headersOf(request.headers()));

        this.server = server;
        eventLoop = task -> loop.runOnContext(nothing -> task.run());
        socket = SocketResources.of(request.connection());
        writer = new ReplyWriter(request, server);
        call = new RouteCall(route, head, socket.memory(), writer.disconnected());
        body = new RequestBody(request, call, server, eventLoop);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in a reply.
    void begin() {
        completedFuture(this)
                .thenCompose(ServerCall::authorize)
                .thenComposeAsync(authorized -> body.read(), eventLoop)
                .thenCompose(received -> {
                    call.setBody(received);
                    return server.runner().handle(call);
                })
                .exceptionally(failure -> replyTo(call.errorFor(failure)).serialized())
                .whenComplete((reply, never) -> {
                    call.releaseBody();
                    call.memory().close();
                })
                .thenAcceptAsync(
                        reply -> {
                            body.discardRest();
                            writer.send(reply);
                            writer.ended().thenAccept(call.ended()::complete);
                        },
                        eventLoop);
    }

    private CompletableFuture<?> authorize() {
        CrossSiteCheck.check(call.route(), call.headers());
        if (call.route().access() == AccessLevel.ANYONE) {
            return completedFuture(this);
        }
        return server.runner().authorize(call).thenRun(() -> socket.markInUse(call.chargedHost()));
    }

    private Reply replyTo(HttpError error) {
        if (error.status() != 401) {
            return error.reply();
        }
        // The console must tell a refusal from an expired session, and a challenge would open the browser's login.
        if (call.headers().containsKey(CrossSiteCheck.CONSOLE_HEADER)) {
            return error.reply().withStatus(error.isRefusal() ? 403 : 401);
        }
        return error.reply().withHeader("WWW-Authenticate", "Basic realm=\"Waypost\", charset=\"UTF-8\"");
    }
}
