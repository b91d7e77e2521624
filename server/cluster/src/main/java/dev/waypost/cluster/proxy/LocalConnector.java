package dev.waypost.cluster.proxy;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.amqp.connection.ProxiedClientLookup;
import dev.waypost.cluster.peer.NodeNetwork;
import dev.waypost.cluster.peer.PeerCall;
import dev.waypost.engine.api.budget.ClientBudgets;
import dev.waypost.engine.api.budget.FileDescriptorBudget;
import dev.waypost.store.codec.Encoder;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * On the leader: connects its own and forwarded clients to the broker's private port, and tells the broker who is
 * behind each connection.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure ends in a closed socket.
public final class LocalConnector {
    private final Supplier<@Nullable InetSocketAddress> privatePort;
    private final ClientBudgets budgets;
    private final ProxiedClients clients = new ProxiedClients();

    /** The function gives null while the broker takes no clients there. */
    public LocalConnector(Supplier<@Nullable InetSocketAddress> privatePort, ClientBudgets budgets) {
        this.budgets = budgets;
        this.privatePort = privatePort;
    }

    public ProxiedClientLookup proxiedClients() {
        return clients;
    }

    /** Accepts a client that a follower forwards. */
    public void acceptForwarded(PeerCall call) {
        FileDescriptorBudget.Lease lease = SocketPipe.lease(call.link().channel(), budgets.descriptors());
        if (lease == null || !lease.useToForward()) {
            call.refuse(FileDescriptorBudget.REFUSAL);
            return;
        }
        connect(call.link().loop(), ProxyHeader.read(call.request())).whenComplete((broker, failure) -> {
            if (failure != null || !call.isFromMember() || !call.link().isOpen()) {
                call.refuse("it does not lead");
                Optional.ofNullable(broker).ifPresent(Channel::close);
            } else {
                call.answer(new Encoder());
                SocketPipe.join(call.link().detach(), broker, budgets.memory());
            }
        });
    }

    /** Call it on the loop's thread, where it also completes. */
    CompletableFuture<SocketChannel> connect(EventLoop loop, ProxyHeader header) {
        InetSocketAddress address = privatePort.get();
        if (address == null) {
            return failedFuture(new IOException("the broker takes no clients"));
        }
        SocketChannel socket = NodeNetwork.socketOn(loop);
        socket.config().setAutoRead(false);
        return NodeNetwork.whenConnected(clients.connect(socket, address, header.proxied()))
                .thenApply(connected -> socket);
    }
}
