package dev.waypost.amqp.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.nio.ByteBuffer;

/** Feeds a socket's bytes to its {@link AmqpConnection}, and keeps those that it could not use yet. */
public final class SocketHandler extends ChannelInboundHandlerAdapter {
    private final AmqpConnection connection;
    private ByteBuf unread = Unpooled.EMPTY_BUFFER;

    public SocketHandler(AmqpConnection connection) {
        this.connection = connection;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        connection.opened(() -> {
            consume(context);
            channelReadComplete(context);
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (unread.isReadable()) {
            unread.writeBytes(bytes);
            bytes.release();
        } else {
            unread = bytes;
        }
        consume(context);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        connection.readCompleted(unread.capacity());
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        connection.writabilityChanged();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        unread.release();
        unread = Unpooled.EMPTY_BUFFER;
        connection.socketClosed();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        connection.failed(cause);
    }

    private void consume(ChannelHandlerContext context) {
        ByteBuffer view = unread.nioBuffer();
        connection.read(view);
        if (view.position() > 0 || unread.capacity() > 2 * view.remaining()) {
            // A copy, so that a connection that pauses in mid-frame does not keep a large read buffer.
            ByteBuf used = unread;
            unread = view.hasRemaining()
                    ? context.alloc().ioBuffer(view.remaining()).writeBytes(view)
                    : Unpooled.EMPTY_BUFFER;
            used.release();
        }
    }
}
