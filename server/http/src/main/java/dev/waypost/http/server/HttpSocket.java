package dev.waypost.http.server;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.budget.Account;
import dev.waypost.engine.budget.Charge;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.engine.budget.Descriptors;
import dev.waypost.engine.budget.WorkMemory;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.http.route.HttpError;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.AttributeKey;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file descriptor and the work memory that one client's socket holds. The socket counts as idle, and may be evicted
 * for a new one, except while it serves the request of an authenticated user.
 */
final class HttpSocket extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(HttpSocket.class);
    private static final AttributeKey<HttpSocket> KEY = AttributeKey.valueOf(HttpSocket.class, "socket");
    private static final int IDLE_BYTES = 4 << 10;

    /** The most that is charged for a request's head and read-ahead. A body has an account of its own. */
    private static final int MAX_READ_AHEAD_BYTES = 64 << 10;

    private final Descriptors.Lease lease;
    private final Account account;
    private final Charge charge;
    private volatile String virtualHost = "";
    private int requestBytes;
    private int replyBytes;

    private HttpSocket(SocketChannel socket, Descriptors.Lease lease, WorkMemory memory) {
        this.lease = lease;
        this.account = memory.open(reason -> {
            LOG.warn("closing the HTTP connection of {}: {}", socket.remoteAddress(), reason.getMessage());
            abort(socket);
        });
        this.charge = new Charge(account);
        recharge();
    }

    /** Returns false if the socket, which has just been accepted, must be closed at once. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing does not fail.
    static boolean admit(SocketChannel socket, ClientBudgets budgets) {
        Descriptors.Lease lease = budgets.descriptors().take(1, () -> abort(socket));
        if (lease == null) {
            return false;
        }
        HttpSocket admitted = new HttpSocket(socket, lease, budgets.memory());
        socket.attr(KEY).set(admitted);
        socket.pipeline().addFirst(admitted);
        // A listener cannot be added to a socket that is not registered yet.
        socket.parent()
                .eventLoop()
                .execute(() -> socket.closeFuture().addListener(closed -> {
                    admitted.account.close();
                    lease.close();
                }));
        return true;
    }

    static HttpSocket of(HttpConnection connection) {
        return requireNonNull(((ConnectionBase) connection).channel().attr(KEY).get());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (requestBytes < MAX_READ_AHEAD_BYTES) {
            requestBytes += ((ByteBuf) bytes).readableBytes();
            recharge();
        }
        context.fireChannelRead(bytes);
    }

    /** Prevents eviction until the request is answered, or refuses the request. Callable from any thread. */
    void use(@Nullable String host) {
        if (!lease.use(host == null ? "HTTP" : Descriptors.holderOf(host))) {
            throw HttpError.unavailable("request refused: " + Descriptors.REFUSAL);
        }
        virtualHost = host == null ? "" : host;
        account.belongTo(virtualHost);
    }

    /** A separate account, whose memory can be reclaimed without closing the socket. */
    Account openAccount(Consumer<Refusal> refuse) {
        Account another = account.memory().open(refuse);
        another.belongTo(virtualHost);
        return another;
    }

    /** The virtual host of the last request; empty if it had none. */
    String virtualHost() {
        return virtualHost;
    }

    WorkMemory memory() {
        return account.memory();
    }

    void holdReply(int bytes) {
        replyBytes = bytes;
        recharge();
    }

    void answered() {
        requestBytes = 0;
        holdReply(0);
        lease.idle();
    }

    private void recharge() {
        charge.set((long) IDLE_BYTES + requestBytes + replyBytes);
    }

    /** Closes at once. It goes through the listener's thread, so that the socket has been registered by then. */
    private static void abort(SocketChannel socket) {
        socket.parent()
                .eventLoop()
                .execute(() -> socket.eventLoop().execute(() -> socket.unsafe().close(socket.voidPromise())));
    }
}
