package dev.waypost.cluster.forward;

import dev.waypost.engine.budget.Descriptors;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.ratis.thirdparty.io.netty.util.ReferenceCountUtil;

/** Puts a client's descriptors to use once it has sent something. Until then it gives way to a newcomer. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done for that socket.
final class FirstBytes extends ChannelInboundHandlerAdapter {
    private final Descriptors.Lease lease;

    FirstBytes(Descriptors.Lease lease) {
        this.lease = lease;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        if (lease.useToForward()) {
            context.fireChannelRead(bytes);
            context.pipeline().remove(this);
        } else {
            ReferenceCountUtil.release(bytes);
            context.close();
        }
    }
}
