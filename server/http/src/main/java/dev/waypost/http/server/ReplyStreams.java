package dev.waypost.http.server;

import dev.waypost.engine.api.budget.FairShareSlots;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Writes streamed replies, a limited number at once, each on a thread that it may block. */
public final class ReplyStreams {
    /** A stream is passed on in parts of this size. */
    public static final int PART_BYTES = 128 * 1024;

    private final int limit;
    private final FairShareSlots slots;
    private final Executor threads;

    /** Takes a stream's parts, and blocks until it has room for the next. */
    public interface Sink {
        void accept(byte[] part) throws IOException;
    }

    ReplyStreams(int limit, Executor threads) {
        this.limit = limit;
        this.slots = new FairShareSlots(limit);
        this.threads = threads;
    }

    /**
     * Starts to write a body, or throws an {@link HttpError} if there are too many.
     *
     * @param host the virtual host whose share it uses, if any
     * @return completes once the sink has taken the whole body
     */
    public CompletableFuture<Void> start(@Nullable String host, Reply.Streamed body, Sink sink) {
        String holder = Objects.requireNonNullElse(host, "");
        if (!slots.tryTake(holder)) {
            throw HttpError.unavailable("%d downloads are under way; try again".formatted(limit));
        }
        return CompletableFuture.runAsync(() -> write(body, sink), threads)
                .whenComplete((written, failure) -> slots.release(holder));
    }

    private static void write(Reply.Streamed body, Sink sink) {
        OutputStream out = new BufferedOutputStream(new PartOutput(sink), PART_BYTES);
        try {
            body.writeTo(out);
            out.flush();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static final class PartOutput extends OutputStream {
        private final Sink sink;

        PartOutput(Sink sink) {
            this.sink = sink;
        }

        @Override
        public void write(int value) throws IOException {
            sink.accept(new byte[] {(byte) value});
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int from = offset; from < offset + length; from += PART_BYTES) {
                sink.accept(Arrays.copyOfRange(bytes, from, Math.min(from + PART_BYTES, offset + length)));
            }
        }
    }
}
