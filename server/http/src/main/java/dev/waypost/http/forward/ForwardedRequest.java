package dev.waypost.http.forward;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import dev.waypost.http.server.ReplyStreams;
import dev.waypost.http.server.RouteCall;
import dev.waypost.http.server.RouteRunner;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import io.vertx.core.Vertx;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * On the leader: one step of a request that another node forwards. Its body and its reply count against this node's
 * limits as a local client's do. The other node calls only when it has the last answer, which orders all but the close.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Those callbacks only release what the request holds.
final class ForwardedRequest implements RpcStream.Handler {
    private final Server server;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    /** Answers the other node's next call. */
    private volatile RpcStream.Handler next = this::begin;

    /** The body's memory is in use until the handler ends, even if the client has gone. */
    private volatile CompletableFuture<?> handling = completedFuture(null);

    private volatile boolean isReplyTaken;

    /** What all forwarded requests share. The routes are by method and path. */
    record Server(
            Map<String, HttpRoute> routes, RouteRunner runner, WorkMemory memory, ReplyStreams streams, Vertx timers) {}

    ForwardedRequest(Server server) {
        this.server = server;
    }

    @Override
    public CompletableFuture<Encoder> answer(Decoder request) {
        return next.answer(request);
    }

    @Override
    public void onClosed() {
        closed.complete(null);
    }

    private CompletableFuture<Encoder> begin(Decoder in) {
        ForwardingCodec.Step step = ForwardingCodec.Step.valueOf(in.text());
        HttpRoute route = server.routes().get(in.text());
        if (route == null) {
            return completedFuture(ForwardingCodec.error(HttpError.notFound("the leader's version has no such route")));
        }
        CompletableFuture<Void> disconnected = new CompletableFuture<>();
        RouteCall call = new RouteCall(route, ForwardingCodec.readHead(in), server.memory(), disconnected);
        closed.thenRun(() -> {
            if (!isReplyTaken) {
                disconnected.complete(null);
            }
            handling.whenComplete((reply, failure) -> call.memory().close());
        });

        CompletableFuture<Encoder> answer = step == ForwardingCodec.Step.AUTHORIZE
                ? server.runner()
                        .authorize(call)
                        .thenApply(authorized -> ForwardingCodec.writeCaller(call.caller(), ForwardingCodec.ok())
                                .bytes(Json.bytes(call.findings())))
                : beginBody(call, in);
        return reportingFailure(call, answer);
    }

    private CompletableFuture<Encoder> beginBody(RouteCall call, Decoder in) {
        Optional.ofNullable(in.optional(ForwardingCodec::readCaller)).ifPresent(call::setCaller);
        int sizeBytes = in.smallNumber();
        return call.memory()
                .holdBody(sizeBytes, server.timers())
                .thenCompose(held -> append(call, ByteBuffer.allocate(sizeBytes), in));
    }

    @SuppressWarnings("ByteBufferBackingArray") // It was allocated for the body alone.
    private CompletableFuture<Encoder> append(RouteCall call, ByteBuffer body, Decoder in) {
        if (call.memory().reclaimed().isDone()) {
            return failedFuture(call.memory().reclaimed().join());
        }
        if (body.put(in.bytes()).hasRemaining()) {
            expect(call, part -> append(call, body, part));
            return completedFuture(ForwardingCodec.ok());
        }
        call.setBody(body.array());
        CompletableFuture<Reply> handled = server.runner().handle(call);
        handling = handled;
        return handled.thenCompose(reply -> {
            call.releaseBody();
            handling = completedFuture(null);
            return beginReply(call, reply);
        });
    }

    private CompletableFuture<Encoder> beginReply(RouteCall call, Reply reply) {
        if (reply.body() instanceof Reply.Streamed body) {
            call.memory().holdAnswer(2 * ReplyStreams.PART_BYTES);
            StreamParts parts = new StreamParts(server.streams(), call.chargedHost(), body);
            closed.thenRun(parts::close);
            expect(call, nothing -> parts.next().thenApply(ForwardingCodec.ok()::bytes));
            return parts.next().thenApply(ForwardingCodec.reply(reply, null)::bytes);
        }
        ByteBuffer rest = ((Reply.Bytes) reply.body()).content().duplicate();
        call.memory().holdAnswer(rest.remaining());
        expect(call, nothing -> completedFuture(takePart(rest, ForwardingCodec.ok())));
        // A slow client of the other node must not keep the reply here, once others need its memory.
        call.memory()
                .reclaimed()
                .thenAccept(refusal ->
                        expect(call, nothing -> failedFuture(call.memory().undelivered(refusal))));
        return completedFuture(takePart(rest, ForwardingCodec.reply(reply, rest.remaining())));
    }

    private Encoder takePart(ByteBuffer rest, Encoder answer) {
        ForwardingCodec.writePart(rest, answer);
        isReplyTaken = !rest.hasRemaining();
        return answer;
    }

    private void expect(RouteCall call, RpcStream.Handler handler) {
        next = request -> reportingFailure(call, handler.answer(request));
    }

    private CompletableFuture<Encoder> reportingFailure(RouteCall call, CompletableFuture<Encoder> answer) {
        return answer.exceptionally(failure -> {
            // Once the stream is closed, that is the cause, and nobody reads the answer.
            NoLeaderException lost = closed.isDone() ? NoLeaderException.AFTER_START : NoLeaderException.in(failure);
            return lost == null ? ForwardingCodec.error(call.errorFor(failure)) : ForwardingCodec.lost(lost);
        });
    }
}
