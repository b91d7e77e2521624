package dev.waypost.cluster.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.waypost.engine.api.budget.FileDescriptorBudget;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Buffers a client's first bytes, and stops reading, until the handler for them has been added. Before those bytes, the
 * socket costs the leader nothing, and may be evicted for a new client.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done for that socket.
final class EarlyBytesBuffer extends ChannelInboundHandlerAdapter {
    private static final Pattern PROBE_OR_CONSOLE = Pattern.compile("(GET|HEAD) /((api/)?health|console/|[ ?])");
    private static final int PEEK_BYTES = 32;

    private final List<ByteBuf> early = new ArrayList<>();
    private final FileDescriptorBudget.Lease lease;
    private final Consumer<EarlyBytesBuffer> onFirstBytes;

    EarlyBytesBuffer(FileDescriptorBudget.Lease lease, Consumer<EarlyBytesBuffer> onFirstBytes) {
        this.lease = lease;
        this.onFirstBytes = onFirstBytes;
    }

    boolean needsNoLeader() {
        if (early.isEmpty()) {
            return false;
        }
        ByteBuf first = early.get(0);
        String start = first.toString(first.readerIndex(), Math.min(first.readableBytes(), PEEK_BYTES), US_ASCII);
        return PROBE_OR_CONSOLE.matcher(start).lookingAt();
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
