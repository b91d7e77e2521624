package dev.waypost.http.forward;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.cluster.ClusterRpc;
import dev.waypost.broker.cluster.RpcStream;
import dev.waypost.http.json.Json;
import dev.waypost.http.route.AccessLevel;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.Reply;
import dev.waypost.http.server.RouteCall;
import dev.waypost.http.server.RouteRunner;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Has the leader run a request, where that is another node. {@link ForwardedRequest} is the other end. */
@SuppressWarnings("FutureReturnValueIgnored") // Those callbacks only close a stream.
record RemoteRunner(ClusterRpc cluster) implements RouteRunner {
    @Override
    public CompletableFuture<Void> authorize(RouteCall call) {
        Encoder request = ForwardingCodec.request(ForwardingCodec.Step.AUTHORIZE, call);
        return open(call)
                .thenCompose(leader -> ask(leader, request, NoLeaderException.BEFORE_START)
                        .whenComplete((answer, failure) -> leader.close()))
                .thenAccept(answer -> {
                    call.setCaller(ForwardingCodec.readCaller(answer));
                    call.setFindings(Json.parse(answer.bytes()));
                });
    }

    @Override
    public CompletableFuture<Reply> handle(RouteCall call) {
        return open(call).thenCompose(leader -> {
            Caller caller = call.route().access() == AccessLevel.ANYONE ? null : call.caller();
            Encoder request = ForwardingCodec.request(ForwardingCodec.Step.HANDLE, call)
                    .optional(caller, ForwardingCodec::writeCaller)
                    .number(call.body().length);
            call.ended().thenRun(leader::close);
            return sendBody(leader, request, ByteBuffer.wrap(call.body()))
                    .thenCompose(answer -> readReply(leader, answer, call));
        });
    }

    /** Closing the stream tells the leader that the client has gone. */
    private CompletableFuture<RpcStream> open(RouteCall call) {
        return cluster.openToLeader(ForwardingCodec.SERVICE).handle((leader, failure) -> {
            if (failure != null) {
                throw NoLeaderException.BEFORE_START;
            }
            call.disconnected().thenRun(leader::close);
            return leader;
        });
    }

    /** The handler starts only with the last part. */
    private static CompletableFuture<Decoder> sendBody(RpcStream leader, Encoder request, ByteBuffer rest) {
        ForwardingCodec.writePart(rest, request);
        return rest.hasRemaining()
                ? ask(leader, request, NoLeaderException.BEFORE_START)
                        .thenCompose(taken -> sendBody(leader, new Encoder(), rest))
                : ask(leader, request, NoLeaderException.AFTER_START);
    }

    private static CompletableFuture<Reply> readReply(RpcStream leader, Decoder answer, RouteCall call) {
        int status = answer.smallNumber();
        Map<String, String> headers = ForwardingCodec.readMap(answer);
        Integer sizeBytes = answer.optional(Decoder::smallNumber);
        byte[] first = answer.bytes();
        if (sizeBytes == null) {
            return completedFuture(new Reply(status, headers, (Reply.Streamed) out -> copy(leader, first, out)));
        }
        if (first.length == sizeBytes) {
            return completedFuture(new Reply(status, headers, new Reply.Bytes(ByteBuffer.wrap(first))));
        }
        if (!call.route().isIdempotent()) {
            // The leader has done it, so the reply must not depend on this node's memory.
            return completedFuture(new Reply(
                    status, headers, new Reply.Relayed(sizeBytes, ByteBuffer.wrap(first), () -> nextPart(leader))));
        }
        // Collected first, so that the request can still go to the next leader.
        call.memory().holdAnswer(sizeBytes);
        return collect(leader, ByteBuffer.allocate(sizeBytes).put(first))
                .thenApply(content -> new Reply(status, headers, new Reply.Bytes(content)));
    }

    private static CompletableFuture<ByteBuffer> collect(RpcStream leader, ByteBuffer content) {
        return content.hasRemaining()
                ? nextPart(leader).thenCompose(part -> collect(leader, content.put(part)))
                : completedFuture(content.flip());
    }

    private static void copy(RpcStream leader, byte[] first, OutputStream out) throws IOException {
        for (byte[] part = first; part.length > 0; ) {
            // Asked for now, so that it travels while the client takes this one.
            CompletableFuture<byte[]> next = nextPart(leader);
            out.write(part);
            part = next.join();
        }
    }

    private static CompletableFuture<byte[]> nextPart(RpcStream leader) {
        return ask(leader, new Encoder(), NoLeaderException.AFTER_START).thenApply(Decoder::bytes);
    }

    private static CompletableFuture<Decoder> ask(RpcStream leader, Encoder request, NoLeaderException ifUnanswered) {
        return leader.call(request)
                .exceptionallyCompose(linkLost -> failedFuture(ifUnanswered))
                .thenApply(ForwardingCodec::requireOk);
    }
}
