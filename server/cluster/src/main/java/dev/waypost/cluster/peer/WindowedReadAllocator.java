package dev.waypost.cluster.peer;

import dev.waypost.engine.api.budget.MemoryAccount;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Sizes read buffers adaptively, but for a forwarded client never beyond its memory window. */
@SuppressWarnings("deprecation") // Netty's own interface still returns the deprecated type.
public final class WindowedReadAllocator extends AdaptiveRecvByteBufAllocator {
    private @Nullable MemoryAccount account;

    WindowedReadAllocator() {
        super(512, 2048, 256 << 10);
    }

    /** Netty keeps the allocator with which a socket first reads, so the account comes later. */
    public void stayWithin(MemoryAccount clientAccount) {
        account = clientAccount;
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
            return allocator.ioBuffer(account == null ? guess() : account.windowBytes(guess()));
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier mayHaveMore) {
            return adaptive.continueReading(mayHaveMore);
        }
    }
}
