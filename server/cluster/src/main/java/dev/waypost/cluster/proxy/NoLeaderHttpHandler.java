package dev.waypost.cluster.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waypost.broker.HttpPlugin;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP requests that a node answers without a leader: health checks, the console's files and a follower's metrics.
 * All others get 503, with the peers that the node cannot reach.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The socket is closed either way.
final class NoLeaderHttpHandler extends SimpleChannelInboundHandler<HttpObject> {
    private static final long TIMEOUT_SECONDS = 10;
    private static final String JSON = "application/json";
    private static final String NO_LEADER =
            "this node cannot reach a leader: it is in a minority, is catching up, or an election is under way";
    private static final String METRICS = """
            # HELP waypost_cluster_node_is_leader Whether this node leads.
            # TYPE waypost_cluster_node_is_leader gauge
            waypost_cluster_node_is_leader{node="%1$s"} 0
            # HELP waypost_cluster_node_has_leader Whether this node reaches a leader.
            # TYPE waypost_cluster_node_has_leader gauge
            waypost_cluster_node_has_leader{node="%1$s"} %2$d
            """;

    private final String node;
    private final @Nullable String leader;
    private final PeerReachability peers;
    private final ClientPort port;
    private String path = "";

    NoLeaderHttpHandler(String node, @Nullable String leader, PeerReachability peers, ClientPort port) {
        this.node = node;
        this.leader = leader;
        this.peers = peers;
        this.port = port;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        context.executor().schedule(() -> context.close(), TIMEOUT_SECONDS, SECONDS);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) throws IOException {
        if (part instanceof HttpRequest request) {
            path = new QueryStringDecoder(request.uri()).rawPath();
        }
        // Answers only at the end of the request, since closing with the body unread would reset the connection.
        if (part instanceof LastHttpContent) {
            context.writeAndFlush(response()).addListener(ChannelFutureListener.CLOSE);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }

    private FullHttpResponse response() throws IOException {
        if (port == ClientPort.METRICS) {
            return path.equals("/metrics")
                    ? of(
                            200,
                            "text/plain; version=0.0.4; charset=utf-8",
                            METRICS.formatted(node, leader == null ? 0 : 1))
                    : of(404, JSON, "{\"error\":\"not_found\",\"reason\":\"this port serves only /metrics\"}");
        }
        HttpPlugin.StaticFile file = HttpPlugin.provider().consoleFile(path);
        if (file != null) {
            FullHttpResponse response = of(200, file.type(), Unpooled.wrappedBuffer(file.content()));
            file.headers().forEach(response.headers()::set);
            return response;
        }
        return switch (path) {
            case "/health/live" -> of(200, JSON, "{\"status\":\"ok\"}");
            case "/health/ready" -> noLeader("status", "failed");
            default -> noLeader("error", "no_leader");
        };
    }

    /** Nobody can log in without a leader, so anyone may read this: it has the nodes' names, not their addresses. */
    private FullHttpResponse noLeader(String field, String value) {
        String reason = peers.unreachable().isEmpty()
                ? NO_LEADER
                : "%s. Node %s cannot reach %s".formatted(NO_LEADER, node, String.join(", ", peers.unreachable()));
        return of(503, JSON, """
                {"%s":"%s","reason":"%s","node":"%s","reachable":%s,"unreachable":%s}""".formatted(
                        field, value, reason, node, array(peers.reachable()), array(peers.unreachable())));
    }

    /** A node's name has no character that JSON escapes. */
    private static String array(List<String> names) {
        return names.stream().map(name -> "\"" + name + "\"").collect(Collectors.joining(",", "[", "]"));
    }

    private static FullHttpResponse of(int status, String type, String body) {
        return of(status, type, Unpooled.copiedBuffer(body, UTF_8));
    }

    private static FullHttpResponse of(int status, String type, ByteBuf body) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), body);
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, type)
                .set(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes())
                .set(HttpHeaderNames.CONNECTION, "close");
        return response;
    }
}
