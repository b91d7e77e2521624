package dev.waypost.http.server;

import static java.util.Objects.requireNonNull;

import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.engine.api.budget.MemoryAccount;
import dev.waypost.engine.api.budget.MemoryCharge;
import dev.waypost.engine.api.budget.WorkMemory;
import dev.waypost.http.route.HttpError;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.AttributeKey;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file descriptor and the work memory that one client's socket holds. The socket counts as idle, and may be evicted
 * for a new one, except while it serves the request of an authenticated user.
 */
final class SocketResources extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(SocketResources.class);
    private static final AttributeKey<SocketResources> KEY = AttributeKey.valueOf(SocketResources.class, "socket");
    private static final int IDLE_BYTES = 4 << 10;

    /** The most that is charged for a request's head and read-ahead. A body has an account of its own. */
    private static final int MAX_READ_AHEAD_BYTES = 64 << 10;

    private final FileDescriptorBudget.Lease lease;
    private final MemoryAccount account;
    private final MemoryCharge charge;
    private volatile String virtualHost = "";
    private int requestBytes;
    private int replyBytes;

    private SocketResources(SocketChannel socket, FileDescriptorBudget.Lease lease, WorkMemory memory) {
        this.lease = lease;
        this.account = memory.open(reason -> {
            LOG.warn("closing the HTTP connection of {}: {}", socket.remoteAddress(), reason.getMessage());
            abort(socket);
        });
        this.charge = new MemoryCharge(account);
        updateCharge();
    }

    /** Returns false if the socket, which has just been accepted, must be closed at once. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing does not fail.
    static boolean admit(SocketChannel socket, ClientBudgets budgets) {
        FileDescriptorBudget.Lease lease = budgets.descriptors().take(1, () -> abort(socket));
        if (lease == null) {
            return false;
        }
        SocketResources admitted = new SocketResources(socket, lease, budgets.memory());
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

    static SocketResources of(HttpConnection connection) {
        return requireNonNull(((ConnectionBase) connection).channel().attr(KEY).get());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (requestBytes < MAX_READ_AHEAD_BYTES) {
            requestBytes += ((ByteBuf) bytes).readableBytes();
            updateCharge();
        }
        context.fireChannelRead(bytes);
    }

    /** Prevents eviction until the request is answered, or refuses the request. Callable from any thread. */
    void markInUse(@Nullable String host) {
        if (!lease.use(host == null ? "HTTP" : FileDescriptorBudget.holderOf(host))) {
            throw HttpError.unavailable("request refused: " + FileDescriptorBudget.REFUSAL);
        }
        virtualHost = host == null ? "" : host;
        account.setHost(virtualHost);
    }

    /** The virtual host of the last request; empty if it had none. */
    String virtualHost() {
        return virtualHost;
    }

    WorkMemory memory() {
        return account.memory();
    }

    void chargeReply(int bytes) {
        replyBytes = bytes;
        updateCharge();
    }

    void markIdle() {
        requestBytes = 0;
        chargeReply(0);
        lease.markIdle();
    }

    private void updateCharge() {
        charge.set((long) IDLE_BYTES + requestBytes + replyBytes);
    }

    /** Closes at once. It goes through the listener's thread, so that the socket has been registered by then. */
    private static void abort(SocketChannel socket) {
        socket.parent()
                .eventLoop()
                .execute(() -> socket.eventLoop().execute(() -> socket.unsafe().close(socket.voidPromise())));
    }
}
