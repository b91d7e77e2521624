package dev.waypost.http.server;

import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.SocketChannel;
import io.vertx.core.impl.transports.NioTransport;
import io.vertx.core.transport.Transport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A transport that can refuse a socket as it is accepted. Vert.x itself reports none before its TLS handshake. */
final class AcceptingTransport implements Transport {
    private volatile Predicate<SocketChannel> admission = socket -> false;

    /** The test runs on the listener's thread, before the socket is registered. A socket that fails it is closed. */
    void admitBy(Predicate<SocketChannel> test) {
        admission = test;
    }

    @Override
    public String name() {
        return NIO.name();
    }

    @Override
    public boolean available() {
        return true;
    }

    @Override
    public @Nullable Throwable unavailabilityCause() {
        return null;
    }

    @Override
    public NioTransport implementation() {
        return new NioTransport() {
            @Override
            public ChannelFactory<ServerChannel> serverChannelFactory(boolean domainSocket) {
                ChannelFactory<? extends ServerChannel> listeners = super.serverChannelFactory(domainSocket);
                return () -> {
                    ServerChannel listener = listeners.newChannel();
                    listener.pipeline().addLast(new Acceptor());
                    return listener;
                };
            }
        };
    }

    private final class Acceptor extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object accepted) {
            SocketChannel socket = (SocketChannel) accepted;
            if (admission.test(socket)) {
                context.fireChannelRead(socket);
            } else {
                socket.unsafe().closeForcibly();
            }
        }
    }
}
