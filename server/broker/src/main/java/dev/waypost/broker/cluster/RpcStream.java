package dev.waypost.broker.cluster;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.concurrent.CompletableFuture;

/** A series of calls to one {@link Handler} on another node. Usable from any thread. */
public interface RpcStream extends AutoCloseable {
    /**
     * Call it only once the call before has been answered, so that neither node has more than one message to buffer.
     * The future completes on a network thread. It fails if the link is lost, whether or not the request had arrived.
     */
    CompletableFuture<Decoder> call(Encoder request);

    @Override
    void close();

    /** Answers the calls of one stream. It is called on a network thread, so it must not block. */
    interface Handler {
        CompletableFuture<Encoder> answer(Decoder request);

        /** The caller has closed the stream, or its link is lost. */
        default void onClosed() {}
    }
}
