package dev.waypost.cluster.forward;

import dev.waypost.engine.budget.Descriptors;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.ratis.thirdparty.io.netty.util.ReferenceCountUtil;

/** Waits for a client's first bytes. Until then the socket costs the leader nothing, and yields to a new client. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done for that socket.
final class FirstBytes extends ChannelInboundHandlerAdapter {
    private final Descriptors.Lease lease;
    private final Runnable whenHeard;

    FirstBytes(Descriptors.Lease lease, Runnable whenHeard) {
        this.lease = lease;
        this.whenHeard = whenHeard;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (lease.useToForward()) {
            context.fireChannelRead(bytes);
            context.pipeline().remove(this);
            whenHeard.run();
        } else {
            ReferenceCountUtil.release(bytes);
            context.close();
        }
    }
}
