package dev.waypost.cluster.proxy;

import dev.waypost.engine.api.budget.FileDescriptorBudget;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.ratis.thirdparty.io.netty.util.ReferenceCountUtil;

/** Waits for a client's first bytes. Until then the socket costs the leader nothing, and yields to a new client. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done for that socket.
final class FirstBytesHandler extends ChannelInboundHandlerAdapter {
    private final FileDescriptorBudget.Lease lease;
    private final Runnable onFirstBytes;

    FirstBytesHandler(FileDescriptorBudget.Lease lease, Runnable onFirstBytes) {
        this.lease = lease;
        this.onFirstBytes = onFirstBytes;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (lease.useToForward()) {
            context.fireChannelRead(bytes);
            context.pipeline().remove(this);
            onFirstBytes.run();
        } else {
            ReferenceCountUtil.release(bytes);
            context.close();
        }
    }
}
