package dev.waypost.amqp.connection;

import dev.waypost.engine.api.budget.MemoryAccount;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;

/** Sizes a socket's read buffers by what the client has been sending, but never beyond its memory window. */
@SuppressWarnings("deprecation") // Netty's own interface still returns the deprecated type.
final class ReadBufferAllocator extends AdaptiveRecvByteBufAllocator {
    private final MemoryAccount account;

    ReadBufferAllocator(MemoryAccount account) {
        super(512, 2048, 256 << 10);
        this.account = account;
    }

    @Override
    public Handle newHandle() {
        return new WithinWindow((ExtendedHandle) super.newHandle());
    }

    private final class WithinWindow extends DelegatingHandle implements ExtendedHandle {
        private final ExtendedHandle adaptive;

        WithinWindow(ExtendedHandle adaptive) {
            super(adaptive);
            this.adaptive = adaptive;
        }

        @Override
        public ByteBuf allocate(ByteBufAllocator allocator) {
            return allocator.ioBuffer(account.windowBytes(guess()));
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier mayHaveMore) {
            return adaptive.continueReading(mayHaveMore);
        }
    }
}
