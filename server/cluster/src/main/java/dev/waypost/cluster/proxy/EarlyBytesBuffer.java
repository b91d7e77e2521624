package dev.waypost.cluster.proxy;

import dev.waypost.engine.api.budget.FileDescriptorBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Buffers a client's first bytes, and stops reading, until the handler for them has been added. Before those bytes, the
 * socket costs the leader nothing, and may be evicted for a new client.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done for that socket.
final class EarlyBytesBuffer extends ChannelInboundHandlerAdapter {
    private final List<ByteBuf> early = new ArrayList<>();
    private final FileDescriptorBudget.Lease lease;
    private final Consumer<EarlyBytesBuffer> onFirstBytes;

    EarlyBytesBuffer(FileDescriptorBudget.Lease lease, Consumer<EarlyBytesBuffer> onFirstBytes) {
        this.lease = lease;
        this.onFirstBytes = onFirstBytes;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (early.isEmpty() && !lease.useToForward()) {
            ReferenceCountUtil.release(bytes);
            context.close();
            return;
        }
        early.add((ByteBuf) bytes);
        context.channel().config().setAutoRead(false);
        if (early.size() == 1) {
            onFirstBytes.accept(this);
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        if (context.channel().isOpen()) {
            context.channel().config().setAutoRead(true);
            early.forEach(context::fireChannelRead);
            context.fireChannelReadComplete();
        } else {
            early.forEach(ByteBuf::release);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
