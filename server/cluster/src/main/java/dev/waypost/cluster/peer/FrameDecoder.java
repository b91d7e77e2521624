package dev.waypost.cluster.peer;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLException;

/** Cuts a link's bytes into frames, each led by its length. A byte is copied once, into the array of its frame. */
final class FrameDecoder extends SimpleChannelInboundHandler<ByteBuf> {
    private static final int MAX_UNAUTHENTICATED_FRAME_BYTES = 32 << 10;

    private final PeerLink link;
    private final ByteBuffer header = ByteBuffer.allocate(Integer.BYTES);

    /** The header, or the frame that follows it. */
    private ByteBuffer filling = header;

    private boolean isInHeader = true;
    private int maxFrameBytes = MAX_UNAUTHENTICATED_FRAME_BYTES;

    FrameDecoder(PeerLink link) {
        this.link = link;
    }

    void markAuthenticated() {
        maxFrameBytes = PeerLink.MAX_FRAME_BYTES;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        String reason = cause.getCause() instanceof SSLException tls ? PeerHandshake.describe(tls) : cause.getMessage();
        link.fail(new IOException(reason, cause));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf in) throws IOException {
        while (fillFrom(in)) {
            if (isInHeader) {
                int length = header.getInt(0);
                if (length < 0 || length > maxFrameBytes) {
                    throw new IOException(
                            "it sends a frame of %d bytes, and %d are allowed".formatted(length, maxFrameBytes));
                }
                filling = ByteBuffer.allocate(length);
            } else {
                link.deliver(filling.array());
                filling = header.clear();
            }
            isInHeader = !isInHeader;
        }
    }

    private boolean fillFrom(ByteBuf in) {
        int count = Math.min(filling.remaining(), in.readableBytes());
        in.readBytes(filling.array(), filling.position(), count);
        return !filling.position(filling.position() + count).hasRemaining();
    }
}
