package dev.waypost.cluster.forward;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.amqp.connection.Visitors;
import dev.waypost.cluster.wire.Call;
import dev.waypost.cluster.wire.Network;
import dev.waypost.engine.budget.ClientBudgets;
import dev.waypost.engine.budget.Descriptors;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.ratis.thirdparty.io.netty.channel.Channel;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoop;
import org.apache.ratis.thirdparty.io.netty.channel.socket.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * On the leader: connects clients to the broker's private ports, its own and those that followers forward, and tells the
 * broker who is behind each connection.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure ends in a closed socket.
public final class Usher {
    private final Function<Port, @Nullable InetSocketAddress> privatePorts;
    private final ClientBudgets budgets;
    private final GuestBook guests = new GuestBook();

    /** The function gives null while the broker takes no clients there. */
    public Usher(Function<Port, @Nullable InetSocketAddress> privatePorts, ClientBudgets budgets) {
        this.budgets = budgets;
        this.privatePorts = privatePorts;
    }

    public Visitors visitors() {
        return guests;
    }

    /** Accepts a client that a follower forwards. */
    public void admit(Call call) {
        Descriptors.Lease lease = Pipe.lease(call.link().channel(), budgets.descriptors());
        if (lease == null || !lease.useToForward()) {
            call.refuse(Descriptors.REFUSAL);
            return;
        }
        connect(call.link().loop(), Pass.read(call.request())).whenComplete((broker, failure) -> {
            if (failure != null || !call.isFromMember() || !call.link().isOpen()) {
                call.refuse("it does not lead");
                Optional.ofNullable(broker).ifPresent(Channel::close);
            } else {
                call.answer(new Encoder());
                Pipe.join(call.link().detach(), broker, budgets.memory());
            }
        });
    }

    boolean takesClients(Port port) {
        return privatePorts.apply(port) != null;
    }

    /** Call it on the loop's thread, where it also completes. */
    CompletableFuture<SocketChannel> connect(EventLoop loop, Pass pass) {
        InetSocketAddress address = privatePorts.apply(pass.port());
        if (address == null) {
            return failedFuture(new IOException("the broker takes no clients"));
        }
        SocketChannel socket = Network.socketOn(loop);
        socket.config().setAutoRead(false);
        CompletableFuture<SocketChannel> connected = new CompletableFuture<>();
        guests.connect(socket, address, pass.visitor()).addListener(done -> {
            if (done.isSuccess()) {
                connected.complete(socket);
            } else {
                connected.completeExceptionally(done.cause());
            }
        });
        return connected;
    }
}
