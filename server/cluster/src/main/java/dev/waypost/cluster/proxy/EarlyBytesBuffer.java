package dev.waypost.cluster.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.ratis.thirdparty.io.netty.buffer.ByteBuf;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;

/** Buffers a client's first bytes, and stops reading, until the handler for them has been added. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done for that socket.
final class EarlyBytesBuffer extends ChannelInboundHandlerAdapter {
    private static final Pattern PROBE_OR_CONSOLE = Pattern.compile("(GET|HEAD) /((api/)?health|console/|[ ?])");
    private static final int PEEK_BYTES = 32;

    private final List<ByteBuf> early = new ArrayList<>();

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
        early.add((ByteBuf) bytes);
        context.channel().config().setAutoRead(false);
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
